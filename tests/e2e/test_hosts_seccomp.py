"""Whatever a seccomp filter forbids, the program runs as it would unprofiled, and the profile keeps what it can."""

import re
import signal

import pytest
from hosts import build_program, profiles, run_to_the_end
from support import OWN_NAMES, ROOT

FAST = {"PROFRT_HZ": 4000, "PROFRT_HEAP_BYTES": 1, "PROFRT_QUIET": 1}
CALLS = ROOT / "runtime/sandbox/calls.h"
PROBED = sorted(set(re.findall(r"\bSYS_(\w+)", CALLS.read_text())) | {"rt_sigreturn"})
# What the program needs itself, and what libc needs to load it and to start its threads.
ALWAYS_NEEDED = {"write", "futex", "madvise", "mmap", "munmap", "mprotect", "rt_sigprocmask"}
LOADER_NEEDS = {"openat", "read", "pread64", "close", "newfstatat", "fstat", "prlimit64", "rt_sigaction"}
THREADS_NEED = {"clone", "rseq", "set_robust_list"}
SAMPLING_NEEDS = {"rt_sigreturn", "clock_gettime"}


@pytest.fixture(scope="module")
def program(module_tree):
    return build_program(module_tree, "confined", "-lprofrt-heap")


@pytest.fixture(scope="module")
def numbers(module_tree):
    macros = module_tree.run("gcc", "-E", "-dM", "-include", "sys/syscall.h", "-xc", "/dev/null").stdout
    return dict(re.findall(r"#define __NR_(\w+) (\d+)", macros))


@pytest.fixture
def confined(tree, program, numbers):
    def run(when, answer, calls, mode="cpu", **variables):
        variables["LATER_PROFRT" if when == "exec" else "PROFRT"] = mode
        outcome = run_to_the_end(tree, [program, when, answer, *(numbers[call] for call in calls)], FAST | variables)
        assert outcome.harm("confined") is None, calls
        assert len(set(outcome.stderr.splitlines())) == outcome.stderr.count("profrt: ")
        return outcome

    return run


def test_the_probe_knows_every_call_that_the_runtime_makes():
    sources = [path for path in (ROOT / "runtime").rglob("*") if path.suffix in (".h", ".cpp")]
    made = {call for path in sources for call in re.findall(r"os::syscall\(\s*SYS_(\w+)", path.read_text())}
    assert "timer_create" in made and made - set(PROBED) == {"wait4"}


@pytest.mark.parametrize("mode", ["cpu", "wall", "heap"])
@pytest.mark.parametrize(("when", "answer"), [("prctl", "kill"), ("seccomp", "errno"), ("all-threads", "trap")])
def test_running_threads_are_still_recorded_when_all_but_the_least_is_forbidden(tree, confined, when, answer, mode):
    confined(when, answer, set(PROBED) - ALWAYS_NEEDED - SAMPLING_NEEDS, mode, ALONE=1)
    folded = tree.folded(*OWN_NAMES, *(["--metric", "alloc-bytes"] if mode == "heap" else []))
    for function in ["^in_old_thread", "^in_first_thread"]:
        assert folded.share_under(function) > (0.3 if mode != "wall" else 0)
    assert folded.whole_share() > 0.95


@pytest.mark.parametrize("mode", ["cpu", "wall", "heap"])
@pytest.mark.parametrize("when", ["prctl", "all-threads"])
@pytest.mark.parametrize("call", sorted(SAMPLING_NEEDS))
def test_a_filter_that_rules_out_sampling_is_named_in_the_report(tree, confined, call, when, mode):
    assert "seccomp filter" in confined(when, "kill", [call], mode).stderr
    assert "seccomp filter" in tree.report(*OWN_NAMES, status=None).stderr


@pytest.mark.parametrize("when", ["all-threads", "exec"])
@pytest.mark.parametrize("part", range(4))
def test_no_single_forbidden_call_harms_the_program_or_bends_a_figure(tree, confined, when, part):
    needed = ALWAYS_NEEDED | (LOADER_NEEDS if when == "exec" else set())
    for call in sorted(set(PROBED) - needed - THREADS_NEED)[part::4]:
        confined(when, "kill", [call], "cpu,wall,heap", ROUNDS=4)
    # A clock that could not be read would count from the start of time, or from its end.
    assert 0 < tree.folded(*OWN_NAMES, "--metric", "cpu", *profiles(tree)).total / 1e6 < 10


def test_a_new_image_that_could_not_try_the_filter_runs_unprofiled(tree, program, numbers):
    variables = {"PROFRT": 1, "LATER_PROFRT": 1, "ALONE": 1, **FAST}
    outcome = run_to_the_end(tree, [program, "exec", "kill", numbers["clone"], numbers["wait4"]], variables)
    assert outcome.harm("confined") is None and "seccomp filter" in outcome.stderr
    assert len(profiles(tree)) == 1


@pytest.mark.parametrize("mode", ["cpu", "wall"])
def test_a_filter_from_libseccomp_spares_the_runtime_and_still_ends_the_program(tree, mode):
    program = build_program(tree, "by_libseccomp", "-lseccomp")
    outcome = run_to_the_end(tree, [program], {"PROFRT": mode, **FAST}, timeout=20)
    assert (outcome.status, outcome.stdout) == (-signal.SIGSYS, "ok\n")
    assert tree.folded(*OWN_NAMES).share_under("^hot_by_libseccomp") > 0.7


@pytest.fixture(scope="module")
def under_filter(module_tree):
    return build_program(module_tree, "under_filter", link=False)


SCENES = "cut-without-mmap cut-without-sigaction shell unseen alternate-stack sigbus-before sigbus-after vfork new-pids"


@pytest.mark.parametrize("scene", SCENES.split())
def test_a_call_that_the_runtime_lacks_costs_the_program_nothing(tree, under_filter, scene):
    variables = {"PROFRT": 1, "LD_PRELOAD": tree.prefix / "lib/libprofrt-preload.so", **FAST}
    outcome = run_to_the_end(tree, [under_filter, scene], variables)
    if outcome.stdout == "no namespaces\n":
        pytest.skip("this user cannot make a pid namespace")
    assert outcome.harm(scene) is None
