"""A thread's inherited name gives way to its first own. Any other name keeps the work that was done under it."""

import json
from collections import Counter

import pytest
from support import OWN_NAMES

NAMES = Counter(["by-parent", "first", "last", "left-waiting", "midway", "midway", "query", "merge", "thread_names"])


@pytest.fixture(scope="module")
def program(module_tree):
    return module_tree.build("tests/programs/names/thread_names.c", link=False)


@pytest.mark.parametrize(("mode", "clock"), [("cpu", "auto"), ("cpu", "posix"), ("wall", "auto"), ("heap", "auto")])
def test_each_thread_is_listed_under_the_names_that_it_worked_under(tree, program, mode, clock):
    tree.run("profrt", "record", "--mode", mode, "--", program, env={"PROFRT_CLOCK": clock})
    profile = json.loads(tree.report("--format", "json", "--full", *OWN_NAMES).stdout)
    names = Counter(thread["name"] for thread in profile["threads"] if thread["tid"] != 0)
    # It may be sampled as it ends.
    del names["idle"]
    # On a busy machine a thread can run between ticks only, and so have no sample by the POSIX clock.
    may_miss_some = mode == "cpu" and profile["trust"]["clock"] == "posix"
    assert names and (names <= NAMES if may_miss_some else names == NAMES)
