"""A thread is one row, under the last name that it had."""

import json

import pytest


@pytest.fixture(scope="module")
def program(module_tree):
    return module_tree.build("tests/programs/names/thread_names.c", link=False)


@pytest.mark.parametrize(("mode", "clock"), [("cpu", "perf"), ("cpu", "posix"), ("wall", "auto"), ("heap", "auto")])
def test_each_thread_is_listed_once_under_its_own_name(tree, program, mode, clock):
    tree.run("profrt", "record", "--mode", mode, "--", program, env={"PROFRT_CLOCK": clock})
    threads = json.loads(tree.report("--format", "json", "--full", "--debug-dir", ".").stdout)["threads"]
    names = sorted(thread["name"] for thread in threads if thread["tid"] != 0)
    assert names == ["by-parent", "first", "last", "left-waiting", "midway", "midway"]
