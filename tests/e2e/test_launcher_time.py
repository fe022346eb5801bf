"""What a process did before it became the program is not the program's time. Its loading is."""

import json
import sys

import pytest
from toolchains import SPIN

SOURCE = SPIN.with_name("slow_to_load.c")
MS = 1_000_000


@pytest.fixture(scope="module")
def launcher(module_tree):
    return module_tree.build(SOURCE, link=False)


@pytest.fixture(scope="module")
def spin(module_tree):
    return module_tree.build(SPIN)


def trust(tree):
    return json.loads(tree.report("--format", "json").stdout)["trust"]


def assert_only_the_programs_time(tree):
    """The program ran for 40 ms, after a launcher that took 300 ms or more."""
    figures = trust(tree)
    assert 35 * MS < figures["cpu_ns"] < 190 * MS and figures["loading"] + figures["unsampled"] < 150 * MS


def test_a_launcher_with_threads_is_left_out(tree, launcher, spin):
    tree.profile("env", launcher, "sh", "-c", 'exec "$0" 20', spin)
    assert_only_the_programs_time(tree)


def test_a_static_programs_launcher_is_left_out(tree, launcher):
    tree.profile(launcher, tree.build(SPIN, "-static"), "20")
    assert_only_the_programs_time(tree)


def test_a_script_that_names_the_loader_is_left_out(tree, spin):
    script = "import os, sys, time\nwhile time.process_time() < 0.3: pass\nos.execv(sys.argv[1], sys.argv[1:])"
    tree.profile(sys.executable, "-c", script, "/lib64/ld-linux-x86-64.so.2", spin, "20")
    assert_only_the_programs_time(tree)


def test_a_launchers_time_does_not_count_as_paused(tree, launcher, spin):
    tree.profile(launcher, spin, "20", env={"PROFRT_PAUSED": 1})
    tree.profile(spin, "20")
    paused = json.loads(tree.report("--format", "json", "profrt-out").stdout)["trust"]["paused_ns"]
    assert 35 * MS < paused < 190 * MS


@pytest.mark.parametrize("flags", [[], ["-DTHREAD"]])
def test_the_programs_own_loading_is_kept(tree, flags):
    library = tree.build(SOURCE, "-DLIBRARY", "-shared", "-fPIC", *flags, name="libslow.so", link=False)
    tree.profile(tree.build(SPIN, "-Wl,--no-as-needed", library), "20")
    figures = trust(tree)
    # Making a thread starts the runtime early.
    assert figures["cpu_ns"] >= 155 * MS and figures["loading"] >= (59 if flags else 119) * MS


def test_a_profiled_launcher_is_counted_once_and_the_loading_after_it_is_kept(tree, launcher):
    library = tree.build(SOURCE, "-DLIBRARY", "-shared", "-fPIC", name="libslow.so", link=False)
    program = tree.build(SPIN, "-Wl,--no-as-needed", library, link=False)
    tree.run("profrt", "record", "--", launcher, program, "20")
    figures = trust(tree)
    assert 755 * MS < figures["cpu_ns"] < 1000 * MS and 755 * MS < tree.folded().total * 1000 < 1000 * MS
    assert figures["loading"] >= 59 * MS
