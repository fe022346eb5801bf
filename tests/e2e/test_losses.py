"""However a program ends and whatever it starts, its samples are in the report, once."""

import contextlib
import ctypes
import os
import random
import signal
import subprocess
import time

import pytest
from hosts import CLOCKS, build_host, build_program, report_json, run_to_the_end, seconds_under
from matrix import long

FAMILY = ["in_first", "in_forked", "in_spawned", "in_shell", "in_daemon", "in_last"]
# Each thread can be up to two ticks past its last sample, or a few milliseconds past its last note of the time.
UNCOMMITTED_SECONDS = 0.035


class Endless:
    """A profiled program that works until it is killed, and tells how long it has."""

    def __init__(self, tree, program, **variables):
        env = tree.environment({"PROFRT": 1, "PROFRT_QUIET": 1, **variables})
        self.process = subprocess.Popen([program], cwd=tree.folder, env=env)
        self.clock = ctypes.c_int()
        assert ctypes.CDLL(None).clock_getcpuclockid(self.process.pid, ctypes.byref(self.clock)) == 0

    def seconds(self):
        return time.clock_gettime(self.clock.value)

    def wait_until(self, seconds):
        while (left := seconds - self.seconds()) >= 0:
            assert self.process.poll() is None
            # Each waking can take a tick from the program, so there are few. Two threads need at least half as long.
            time.sleep(left / 2 + 0.001)

    def close(self):
        """Its CPU time at the kill lies between `least_seconds` and `most_seconds`, which includes its exit."""
        if self.process.returncode is None:
            self.least_seconds = self.seconds()
            os.kill(self.process.pid, signal.SIGKILL)
            os.waitid(os.P_PID, self.process.pid, os.WEXITED | os.WNOWAIT)
            self.most_seconds = self.seconds()
            self.process.wait()


@pytest.fixture(scope="module")
def endless(module_tree):
    return build_program(module_tree, "endless")


@pytest.mark.parametrize("trials", [6, long(40)])
@pytest.mark.parametrize("clock", CLOCKS)
def test_a_program_killed_at_a_random_moment_leaves_its_time_in_the_profile(tree, endless, clock, trials):
    moments = random.Random(clock)
    spent = sampled = 0
    for trial in range(trials):
        folder = tree.folder / str(trial)
        hz = moments.choice([1000, 10_000])
        with contextlib.closing(Endless(tree, endless, PROFRT_CLOCK=clock, PROFRT_OUT=folder, PROFRT_HZ=hz)) as run:
            run.wait_until(moments.uniform(0.05, 0.4))
        assert run.process.returncode == -signal.SIGKILL
        folded = tree.folded(folder)
        assert folded.total / 1e6 >= run.least_seconds - UNCOMMITTED_SECONDS
        assert folded.total / 1e6 <= run.most_seconds + UNCOMMITTED_SECONDS
        # On a busy machine a thread can miss ticks. That time must show as [unsampled], and must be the exception.
        hot = seconds_under(folded, "hot_endless")
        unsampled = folded.weight(lambda frames: frames == ["[unsampled]"]) / 1e6 if clock == "posix" else 0
        assert hot + unsampled >= 0.9 * run.least_seconds - UNCOMMITTED_SECONDS
        spent += run.least_seconds
        sampled += hot
    assert sampled >= 0.7 * spent


def test_a_program_killed_as_it_starts_never_keeps_the_folder_from_being_read(tree, endless):
    tree.profile(build_program(tree, "busy"))
    moments = random.Random(1)
    for _ in range(100):
        with contextlib.closing(Endless(tree, endless)):
            time.sleep(moments.uniform(0, 0.004))
    assert seconds_under(tree.folded("profrt-out"), "hot_busy") == pytest.approx(0.3, abs=0.05)


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("name", ["die_abort", "die_exit", "die_segv", "die_sigkill"])
def test_a_sudden_end_keeps_every_sample(tree, name, clock):
    outcome = run_to_the_end(tree, build_host(tree, name), {"PROFRT": 1, "PROFRT_CLOCK": clock})
    assert outcome.harm(name) is None
    assert seconds_under(tree.folded(), f"hot_{name}") == pytest.approx(0.4, abs=UNCOMMITTED_SECONDS)


@pytest.mark.parametrize("clock", CLOCKS)
def test_a_profile_can_be_read_while_the_program_runs(tree, endless, clock):
    with contextlib.closing(Endless(tree, endless, PROFRT_CLOCK=clock, PROFRT_HZ=10_000)) as run:
        for _ in range(5):
            run.wait_until(run.seconds() + 0.1)
            before = run.seconds()
            report = report_json(tree)
            assert report["total"] / 1e9 >= before - UNCOMMITTED_SECONDS
            assert report["total"] / 1e9 <= run.seconds() + UNCOMMITTED_SECONDS
            assert not any("damaged" in warning for warning in report["warnings"]), report["warnings"]


def test_removing_the_folder_does_not_harm_the_program_or_bring_the_folder_back(tree):
    program = build_program(tree, "ever_new_stacks")
    script = '"$0" 1.5 & until [ -n "$(ls profrt-out)" ]; do sleep 0.01; done; mv profrt-out gone; rm -r gone; wait $!'
    assert tree.profile("sh", "-c", script, program, env={"PROFRT_HZ": 10_000}).stdout == "ok\n"
    assert not (tree.folder / "profrt-out").exists()


@pytest.mark.parametrize("how", ["linked", "linked and recorded", "recorded"])
def test_the_newest_run_is_reported_with_all_that_it_started_and_nothing_twice(tree, how):
    program = build_program(tree, "family", link="linked" in how)
    for name in ["older", "newer"]:
        if "recorded" in how:
            tree.run("profrt", "record", "--", program, name)
        else:
            tree.profile(program, name)
    assert os.listdir(tree.folder / "home") == []

    newest, both = tree.folded(), tree.folded("profrt-out")
    assert {part: seconds_under(newest, part) for part in FAMILY} == pytest.approx(dict.fromkeys(FAMILY, 0.1), abs=0.03)
    assert {part: seconds_under(both, part) for part in FAMILY} == pytest.approx(dict.fromkeys(FAMILY, 0.2), abs=0.05)
    assert newest.total < 700_000
    assert {thread["name"] for thread in report_json(tree)["threads"]} & {"older", "newer"} == {"newer"}


def test_runs_that_overlap_in_one_folder_are_told_apart(tree):
    program = build_program(tree, "busy")
    script = '"$0" 0.9 & until [ -n "$(ls profrt-out)" ]; do sleep 0.01; done; "$0" 0.3; wait $!'
    tree.profile("sh", "-c", script, program)
    assert seconds_under(tree.folded(), "hot_busy") == pytest.approx(0.3, abs=0.05)
