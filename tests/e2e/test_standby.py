"""PROFRT=standby, and `profrt record -p`."""

import os
import signal
from pathlib import Path

import pytest
from hosts import open_to_all, profiles, report_json
from servers import MIB, build_server, serving, started, wait_until, weight_under
from support import OWN_NAMES

STANDBY = {"PROFRT": "standby"}
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}


@pytest.fixture(scope="module")
def program(module_tree):
    return build_server(module_tree)


def is_recording(pid):
    return ".profrt" in Path(f"/proc/{pid}/maps").read_text()


def record(tree, server, work, *options, env=None, **asker):
    """Records while the server does `work`, and ends with Ctrl-C."""
    with started(tree, "profrt", "record", "-p", server.pid, *options, env=env, **asker) as asking:
        first = asking.stderr.readline()
        assert "recording process" in first
        server.do(*work)
        asking.send_signal(signal.SIGINT)
        assert asking.wait(60) == 0, asking.stderr.read()
    return first


def test_nothing_is_recorded_until_asked_and_then_any_mode_is(tree, program):
    with serving(tree, program, env=STANDBY) as server:
        server.do("early 50", "keep 5")
        assert not (tree.folder / "profrt-out").exists()
        record(tree, server, ["late 200"], "-o", "cpu")
        server.do("early 50")
        record(tree, server, ["late 50"], "-o", "wall", "--mode", "wall")
        record(tree, server, ["keep 3", "pass 2"], "-o", "heap", "--mode", "heap", env={"PROFRT_HEAP_BYTES": 1})
        assert not is_recording(server.pid) and len(os.listdir(f"/proc/{server.pid}/fd")) == 3
        assert server.end() == ""
    assert weight_under(tree, "late_work", "cpu") == pytest.approx(200e6, rel=0.25)
    assert weight_under(tree, "early_work", "cpu") == 0
    wall = report_json(tree, *OWN_NAMES, "wall")
    assert wall["metric"] == "wall" and {thread["tid"] for thread in wall["threads"]} <= {0, server.pid}
    assert weight_under(tree, "keep_blocks", "heap", "--metric", "live-bytes") == 3 * MIB


def test_a_program_that_is_not_linked_can_stand_by_and_its_workers_are_recorded_too(tree):
    program = tree.build("tests/programs/servers/server.c", "-DUNLINKED", link=False)
    with serving(tree, "profrt", "record", "--standby", "--", program, env={}) as server:
        server.do("worker 0", "worker 0")
        for turn in range(6):
            mode = ["cpu", "wall", "heap"][turn % 3]
            tree.run("profrt", "record", "-p", server.pid, "-d", "0.3s", "--mode", mode, "-o", turn)
            assert len(list((tree.folder / str(turn)).glob("*.profrt"))) == 3
        record(tree, server, ["worker 0", "early 200"], "-o", "forked")
        assert len(list((tree.folder / "forked").glob("*.profrt"))) == 4
        assert weight_under(tree, "be_a_worker", "forked") > 0
        server.end()


def test_the_recording_ends_when_the_asker_is_killed(tree, program):
    with serving(tree, program, env=STANDBY) as server:
        with started(tree, "profrt", "record", "-p", server.pid) as asking:
            asking.stderr.readline()
            server.do("late 100")
            assert "another `profrt record -p`" in tree.run("profrt", "record", "-p", server.pid, status=1).stderr
        wait_until(lambda: not is_recording(server.pid))
        assert weight_under(tree, "late_work") > 0
        record(tree, server, ["early 100"])
        server.end()
    assert len(profiles(tree)) == 2


def test_the_asker_ends_with_its_process(tree, program):
    with serving(tree, program, env=STANDBY) as server, started(tree, "profrt", "record", "-p", server.pid) as asking:
        asking.stderr.readline()
        server.do("late 100")
        server.end()
        assert asking.wait(60) == 0
    assert weight_under(tree, "late_work") > 0


@pytest.mark.parametrize(
    ("env", "words"), [({}, "that is off. Start it with PROFRT=standby"), ({"PROFRT_KEEP": "1h"}, "recording already")]
)
def test_a_process_that_is_not_standing_by_is_explained_and_unharmed(tree, program, env, words):
    with serving(tree, program, env=env) as server:
        assert words in tree.run("profrt", "record", "-p", server.pid, status=1).stderr
        server.do("early 1")
        server.end()


def test_so_is_one_with_no_runtime_and_one_that_is_gone(tree):
    with started(tree, "cat") as cat:
        assert "does not have profrt's runtime" in tree.run("profrt", "record", "-p", cat.pid, status=1).stderr
        assert cat.communicate("alive\n")[0] == "alive\n"
    assert "there is no process" in tree.run("profrt", "record", "-p", cat.pid, status=1).stderr
    assert not (tree.folder / "profrt-out").exists()
    for options in (["-p", "0"], ["-p", "1", "-d", "soon"], ["-p", "1", "--", "true"], ["-d", "1s", "--", "true"]):
        tree.run("profrt", "record", *options, status=2)


def test_a_call_that_needs_a_single_thread_still_works(tree, program):
    with serving(tree, program, env=STANDBY) as server:
        server.do("alone")
        record(tree, server, ["late 100"])
        server.end()
    assert weight_under(tree, "late_work") > 0


def test_root_and_the_same_user_may_ask_but_no_other(prefix):
    if os.geteuid() != 0:
        pytest.skip("only root can change user")
    with open_to_all(prefix) as tree:
        tree.run("cp", "-a", prefix, "prefix")
        tree.prefix = tree.folder / "prefix"
        program = build_server(tree)
        (tree.folder / "private").mkdir(0o700)
        with serving(tree, program, env=STANDBY, **NOBODY) as server:
            record(tree, server, ["late 100"], "-o", "own", **NOBODY)
            record(tree, server, ["early 100"], "-o", "private/out")
            other = {**NOBODY, "user": 65533}
            assert "another user" in tree.run("profrt", "record", "-p", server.pid, status=1, **other).stderr
            server.end()
        assert weight_under(tree, "late_work", "own") > 0 and weight_under(tree, "early_work", "private/out") > 0


def test_each_recording_is_a_run_of_its_own(tree, program):
    with serving(tree, program, env=STANDBY) as server:
        record(tree, server, ["early 100"], "--mode", "wall")
        record(tree, server, ["early 100"])
        record(tree, server, ["late 100"])
        server.end()
    assert weight_under(tree, "early_work") == 0 < weight_under(tree, "late_work")
    functions = report_json(tree, *OWN_NAMES, "--diff", "profrt-out")["functions"]
    assert [each["total"] for each in functions if each["name"] == "early_work"] == [0]


def test_an_asker_that_was_stopped_for_a_while_says_so_and_goes_on(tree, program):
    with serving(tree, program, env=STANDBY) as server, started(tree, "profrt", "record", "-p", server.pid) as asking:
        asking.stderr.readline()
        asking.send_signal(signal.SIGSTOP)
        wait_until(lambda: not is_recording(server.pid))
        asking.send_signal(signal.SIGCONT)
        assert "has a gap" in asking.stderr.readline()
        wait_until(lambda: is_recording(server.pid))
        server.do("late 300")
        server.end()
        assert asking.wait(60) == 0
    assert weight_under(tree, "late_work") > 0
