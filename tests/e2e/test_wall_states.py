"""What a wall-clock profile says that threads are doing while they do not run."""

import json
import os
import re
from collections import Counter

import pytest
from support import need

STUCK = "tests/programs/modes/stuck.c"
WALL = {"PROFRT": "wall"}
KINDS = {
    "transfers": "lock",
    "audits": "lock",
    "awaits_work": "condition",
    "joins": "thread",
    "sleeps": "sleep",
    "reads_pipe": "pipe",
    "reads_named_pipe": "pipe",
    "reads_socket": "network",
    "polls": "poll",
    "reaps": "child",
    "locks_file": "lock",
}


def report_of(tree):
    return json.loads(tree.report("--format", "json", "--idle-threads").stdout)


def waits_under(report, name):
    """Microseconds by kind of wait."""
    is_under = []
    for stack in report["stacks"]:
        function = report["functions"][report["frames"][stack["frame"]]["function"]]
        is_under.append(function["name"] == name or (stack["parent"] is not None and is_under[stack["parent"]]))
    waits = Counter()
    for sample in report["samples"]:
        if is_under[sample["stack"]]:
            waits[sample.get("wait", "running")] += sample["weight"] / 1000
    return waits


def check_kinds(tree, elapsed, kinds):
    report = report_of(tree)
    for name, kind in kinds.items():
        assert waits_under(report, name)[kind] > 0.8 * elapsed, name


@pytest.mark.parametrize("flags", [[], ["-fno-omit-frame-pointer"], ["-static"]], ids=" ".join)
@pytest.mark.parametrize(("how", "env"), [("early", WALL), ("late", {})])
def test_each_stuck_thread_shows_with_its_stack_and_the_kind_of_its_wait(tree, flags, how, env):
    elapsed = int(tree.run(tree.build(STUCK, *flags), how, env=env).stdout)
    check_kinds(tree, elapsed, KINDS)
    for name in ["transfers", "audits"]:
        assert tree.folded().weight(lambda frames, name=name: frames[:2] == [name, "lock_both"]) > 0.8 * elapsed
    assert re.search(r" lock +lock_both → \w*pthread_mutex_lock", tree.report().stdout)


def test_waits_are_still_seen_after_a_change_of_user(tree):
    if os.geteuid() != 0:
        pytest.skip("only root can change user")
    elapsed = int(tree.run(tree.build(STUCK), "user", env=WALL).stdout)
    check_kinds(tree, elapsed, {"lets_time_pass": "sleep", "transfers": "lock", "sleeps": "sleep"})
    report = report_of(tree)
    assert waits_under(report, "[unsampled]")["sleep"] > 0.8 * elapsed
    assert any("start after the program has changed user" in warning for warning in report["warnings"])


def test_time_on_the_run_queue_is_no_wait(tree):
    output = tree.run(tree.build(STUCK), "crowd", env=WALL).stdout
    elapsed, cpu = map(sum, zip(*(map(int, line.split()) for line in output.splitlines()), strict=True))
    states = waits_under(report_of(tree), "computes")
    assert states["running"] == pytest.approx(cpu, rel=0.1)
    assert states["ready"] == pytest.approx(elapsed - cpu, rel=0.2)
    assert states.total() - states["running"] - states["ready"] < 0.02 * elapsed
    assert tree.folded().weight(lambda frames: frames[-2:] == ["computes", "[ready to run]"]) > cpu
    assert re.search(r"ready to run\n", tree.report("--by", "state").stdout)


def test_with_no_file_that_shows_a_threads_call_waits_add_up_and_the_cause_is_named(tree):
    """strace stands in for gVisor, by making that file go missing for the program's one thread."""
    trace = f"{need('strace')} -D -f -o /dev/null -P /proc/self/task/$$/syscall -e inject=openat:error=ENOENT"
    source = tree.folder / "naps.c"
    source.write_text("#include <unistd.h>\nint main(void) { return usleep(600000); }\n")
    tree.run("sh", "-c", f'exec {trace} -E PROFRT=wall "$0"', tree.build(source))
    report = report_of(tree)
    assert 0.55e9 < report["trust"]["waiting"] < report["duration_ns"] + 0.02e9
    assert any("gVisor" in warning for warning in report["warnings"])


def test_the_overhead_of_an_idle_program_is_a_share_of_one_core(tree):
    tree.run(tree.build(STUCK), env=WALL)
    report = report_of(tree)
    shown = float(re.search(r"overhead ([\d.]+)% of\s+one\s+core", tree.report().stdout)[1])
    assert shown == pytest.approx(100 * report["trust"]["overhead_ns"] / report["duration_ns"], abs=0.1)
