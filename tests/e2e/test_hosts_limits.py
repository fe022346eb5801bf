"""Where the system refuses something, the runtime falls back or stops, says so once, and lets the program run."""

import os
import resource
import subprocess

import pytest
from hosts import CLOCKS, UNPRIVILEGED, build_program, on_small_disk, open_to_all, profiles, report_json

QUIET = {"PROFRT_QUIET": 1}
FAST = {"PROFRT_HZ": 10_000, **QUIET}


@pytest.fixture
def tree(prefix):
    with open_to_all(prefix) as tree:
        yield tree


def limited(limit, most):
    return {"preexec_fn": lambda: resource.setrlimit(limit, (most, most)), **UNPRIVILEGED}


def assert_said_once(result, words):
    assert result.stdout == "ok\n"
    assert result.stderr.startswith("profrt: ") and result.stderr.count("\n") == 1, result.stderr
    assert words in result.stderr


def assert_drops_are_shown(tree, seconds, words):
    """What found no room is counted, warned of, and still in the total, beside what did."""
    report = report_json(tree)
    assert report["trust"]["dropped_samples"] > 0 and report["trust"]["samples"] > 0
    text = tree.report()
    assert words in text.stderr and "dropped" in text.stdout
    folded = tree.folded()
    assert folded.total / 1e6 == pytest.approx(seconds, rel=0.05)
    assert 0 < folded.share_under("^descend") < 0.9 and folded.share_under(r"^\[unsampled\]") > 0.1


def test_a_disk_that_fills_up_keeps_the_earlier_samples(tree):
    build_program(tree, "ever_new_stacks")
    assert_said_once(on_small_disk(tree, "32k", "./ever_new_stacks 1"), "the disk is full")
    assert_drops_are_shown(tree, 1, "the disk is full")


def test_a_disk_that_is_full_from_the_start_gets_no_file(tree):
    build_program(tree, "busy")
    assert_said_once(on_small_disk(tree, "4k", "echo > disk/filler && ./busy"), "the disk is full")
    assert profiles(tree) == []


def test_a_file_size_limit_keeps_the_whole_run_with_less_detail(tree):
    program = build_program(tree, "ever_new_stacks")
    assert_said_once(tree.profile(program, 1, env=FAST, **limited(resource.RLIMIT_FSIZE, 500_001)), "ulimit -f")
    assert "ulimit -f" in tree.report().stderr
    assert tree.folded().weight(lambda frames: "descend" in frames) / 1e6 == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("most", [0, 1, 100])
def test_a_file_size_limit_with_no_room_for_a_header_gets_no_file(tree, most):
    assert_said_once(tree.profile(build_program(tree, "busy"), **limited(resource.RLIMIT_FSIZE, most)), "ulimit -f")
    assert profiles(tree) == []


@pytest.mark.parametrize(
    ("folder", "cause"),
    [
        ("closed", "permission denied"),
        ("closed/inner", "cannot be made"),
        ("busy", "a file is in the way"),
        ("x" * 5000, "too long"),
    ],
    ids=["unwritable", "unmakeable", "file", "long"],
)
def test_a_folder_that_cannot_be_written_is_named_once(tree, folder, cause):
    (tree.folder / "closed").mkdir(0o555)
    assert_said_once(tree.profile(build_program(tree, "busy"), env={"PROFRT_OUT": folder}, **UNPRIVILEGED), cause)


@pytest.mark.parametrize("clock", CLOCKS)
def test_workers_that_give_up_root_are_profiled_in_a_folder_that_they_can_write(tree, clock):
    program = build_program(tree, "unprivileged_workers")
    result = tree.profile(program, env={"PROFRT_CLOCK": clock, **QUIET}, umask=0)
    assert (result.stdout, result.stderr) == ("ok\n", "")
    assert tree.folded().share_under("^hot_unprivileged_workers") > 0.8


def under_filter(tree, answer, calls, **variables):
    refuse = build_program(tree, "refuse", link=False)
    return tree.profile(refuse, answer, calls, build_program(tree, "busy"), env=variables, **UNPRIVILEGED)


@pytest.mark.parametrize("answer", ["errno", "kill", "trap"])
class TestUnderSeccomp:
    def test_the_posix_clock_stands_in_for_perf(self, tree, answer):
        assert_said_once(under_filter(tree, answer, "perf_event_open"), "with the POSIX clock")
        assert tree.folded().share_under("^hot_busy") > 0.8

    def test_asking_for_perf_gets_a_notice_and_the_posix_clock(self, tree, answer):
        result = under_filter(tree, answer, "perf_event_open", PROFRT_CLOCK="perf", **QUIET)
        assert_said_once(result, "refused a perf clock")
        assert tree.folded().share_under("^hot_busy") > 0.8

    @pytest.mark.parametrize("clock", CLOCKS)
    def test_perf_stands_in_for_the_posix_clock(self, tree, answer, clock):
        assert_said_once(under_filter(tree, answer, "timer_create", PROFRT_CLOCK=clock, **QUIET), "timer_create")
        assert tree.folded().share_under("^hot_busy") > 0.7

    def test_one_forbidden_use_of_a_call_is_told_from_its_others(self, tree, answer):
        refuse = build_program(tree, "refuse_wake_op", link=False)
        assert tree.profile(refuse, answer, build_program(tree, "busy"), **UNPRIVILEGED).stdout == "ok\n"
        assert tree.folded().share_under("^hot_busy") > 0.8

    def test_with_no_clock_the_report_says_why_it_has_nothing(self, tree, answer):
        assert_said_once(under_filter(tree, answer, "perf_event_open,timer_create", **QUIET), "every clock")
        assert "every clock" in tree.report(status=1).stderr


@pytest.mark.parametrize("variables", [{"PROFRT_KEEP": "1m"}, {"PROFRT_HZ": 100}], ids=["ring", "low rate"])
def test_a_child_that_loses_its_perf_clock_keeps_its_rate(tree, variables):
    tree.profile(build_program(tree, "lose_perf_clock"), env=variables | QUIET, **UNPRIVILEGED)
    trust = report_json(tree)["trust"]
    # A sample at every tick would be 250 or more.
    assert 0 < trust["samples"] / (trust["total"] / 1e9) < 150


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize(
    ("limit", "most"),
    [("NOFILE", 4), ("MEMLOCK", 0), ("AS", 48 << 20), ("DATA", 32 << 20), ("STACK", 64 << 10)],
)
def test_a_low_limit_still_leaves_a_profile(tree, limit, most, clock):
    options = limited(getattr(resource, f"RLIMIT_{limit}"), most)
    result = tree.profile(build_program(tree, "busy"), env={"PROFRT_CLOCK": clock, **QUIET}, **options)
    assert (result.stdout, result.stderr) == ("ok\n", "")
    assert tree.folded().share_under("^hot_busy") > 0.8


def test_with_no_pending_signals_allowed_the_program_runs_and_the_limit_is_named(tree):
    result = tree.profile(build_program(tree, "busy"), env=QUIET, **limited(resource.RLIMIT_SIGPENDING, 0))
    assert_said_once(result, "ulimit -i")
    assert tree.folded().total > 190_000


def test_with_no_descriptor_free_the_program_runs(tree):
    program = build_program(tree, "busy", "-static")
    assert_said_once(tree.profile(program, **limited(resource.RLIMIT_NOFILE, 3)), "no descriptor is free")


def test_with_no_address_space_to_spare_the_program_runs(tree):
    program = build_program(tree, "ever_new_stacks")
    limits = (limited(resource.RLIMIT_AS, kib << 10) for kib in range(3000, 10_000, 128))
    next(limit for limit in limits if tree.run(program, 0, status=None, **limit).returncode == 0)
    assert_said_once(tree.profile(program, 0.1, **next(limits)), "no memory")


def run_with_stderr(tree, stderr, **options):
    command = [build_program(tree, "busy")]
    env = tree.environment({"PROFRT": 1, "PROFRT_HZ": "wrong"})
    result = subprocess.run(
        command, cwd=tree.folder, env=env, stdout=subprocess.PIPE, stderr=stderr, timeout=60, **options
    )
    assert (result.returncode, result.stdout) == (0, b"ok\n")
    assert tree.folded().share_under("^hot_busy") > 0.8


def test_a_closed_stderr_does_no_harm(tree):
    run_with_stderr(tree, None, preexec_fn=lambda: os.close(2))


def test_a_stderr_that_nobody_reads_raises_no_sigpipe(tree):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as stderr:
        run_with_stderr(tree, stderr)


def test_a_full_stderr_does_not_block_the_program(tree):
    reader, writer = os.pipe()
    with open(reader, "rb"), open(writer, "wb", buffering=0) as stderr:
        os.set_blocking(writer, False)
        while stderr.write(bytes(4096)):
            pass
        os.set_blocking(writer, True)
        run_with_stderr(tree, stderr)


def test_a_stderr_at_the_file_size_limit_raises_no_sigxfsz(tree):
    with open(tree.folder / "log", "ab") as stderr:
        stderr.truncate(1 << 20)
        run_with_stderr(tree, stderr, **limited(resource.RLIMIT_FSIZE, 1 << 20))
