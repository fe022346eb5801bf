"""Awkward but correct programs are neither harmed by profiling nor missing from their profiles."""

import functools

import pytest
from hosts import CLOCKS, SOURCES, build_host, profiles, run_to_the_end
from support import OWN_NAMES, ROOT

HEAP = ["-lprofrt-heap"]

# A host's CPU time and the rate. The perf clock gets hundreds of samples from a brief run; ticks cannot be hurried.
PACES = {"auto": {"WORK_SECONDS": 0.1, "PROFRT_HZ": 4000}, "posix": {"WORK_SECONDS": 0.2}}
BRIEF = PACES["auto"]

# These leave the runtime without a clock for some threads, which it says.
MAY_GET_A_NOTICE = {"own_seccomp", "allow_list", "confined_workers"}

CANNOT_MAKE_FILES = {"drop_privileges", "own_limits"}

ENDS_UNPROFILED = {"exec_child", "exec_with_sample_pending", "raw_signal_calls"}


def cases(*names):
    """Hundreds of threads at once would starve any test beside them, and on a busy machine brief ones miss ticks."""
    needs_quiet = {"small_threads", "thread_churn"}
    return [pytest.param(name, marks=pytest.mark.timed if name in needs_quiet else []) for name in names]


HOSTS = cases(*SOURCES)

ACROSS_LINKING = ["cancellation", "c11_threads", "exceptions", "exec_child", "fork_storm", "long_jumps"]
ACROSS_LINKING += [
    "allow_list",
    "inherited_signal_state",
    "own_sigbus",
    "raw_signal_calls",
    "old_signal_calls",
    "masked_threads",
    "own_every_signal",
    "read_signal_state",
    "thread_churn",
]


@pytest.fixture(scope="module")
def host(module_tree):
    return functools.cache(functools.partial(build_host, module_tree))


def run_unharmed(tree, name, command, **variables):
    outcome = run_to_the_end(tree, command, {"PROFRT_QUIET": 1, **variables})
    assert outcome.harm(name) is None
    assert outcome.stderr == "" or name in MAY_GET_A_NOTICE


def assert_hot(tree, name):
    folded = tree.folded(*OWN_NAMES)
    assert folded.share_under(f"^hot_{name}") >= 0.3, sorted(folded.stacks, key=lambda stack: -stack[1])[:5]


@pytest.mark.parametrize("name", HOSTS)
def test_a_host_is_correct_with_profiling_off(tree, host, name):
    run_unharmed(tree, name, host(name), WORK_SECONDS=0.02)
    assert not (tree.folder / "profrt-out").exists()


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("name", HOSTS)
def test_a_host_is_unharmed_and_its_work_is_in_the_cpu_profile(tree, host, name, clock):
    run_unharmed(tree, name, host(name), PROFRT=1, PROFRT_CLOCK=clock, **PACES[clock])
    assert_hot(tree, name)


@pytest.mark.long
@pytest.mark.parametrize("mode", ["cpu", "wall", "heap"])
def test_no_host_hangs_or_crashes_in_a_soak(tree, mode):
    tree.run(ROOT / "scripts/soak", "--mode", mode, "--count", 2, env={"PROFRT_PREFIX": tree.prefix}, timeout=3000)


@pytest.mark.parametrize("name", HOSTS)
def test_a_host_is_unharmed_and_its_work_is_in_the_wall_clock_profile(tree, host, name):
    run_unharmed(tree, name, host(name), PROFRT="wall", EXTRA_THREADS=1, **BRIEF)
    # Waiting threads count too, so the work's share says nothing. Its amount does: each works for most of its time.
    folded = tree.folded(*OWN_NAMES)
    assert folded.share_under(f"^hot_{name}") * folded.total / 1e6 >= BRIEF["WORK_SECONDS"] / 4


@pytest.mark.parametrize("name", HOSTS)
def test_a_host_is_unharmed_by_recording_every_allocation(tree, host, name):
    command = host(name, *HEAP, variant="heap")
    run_unharmed(tree, name, command, PROFRT="heap", PROFRT_HEAP_BYTES=1, WORK_SECONDS=0.05)
    # If nothing else, stdout's buffer was allocated, unless the image that prints is not profiled.
    assert profiles(tree) != [] if name in ENDS_UNPROFILED else tree.folded(*OWN_NAMES).total > 0


@pytest.mark.parametrize("name", HOSTS)
def test_a_host_is_unharmed_by_standby(tree, host, name):
    run_unharmed(tree, name, host(name, *HEAP, variant="heap"), PROFRT="standby", EXTRA_THREADS=1, WORK_SECONDS=0.02)
    assert not (tree.folder / "profrt-out").exists()


@pytest.mark.parametrize("name", HOSTS)
def test_a_host_is_unharmed_by_a_ring_that_begins_a_file_each_second(tree, host, name):
    command = host(name, *HEAP, variant="heap")
    variables = {"PROFRT": "cpu,heap", "PROFRT_KEEP": "5s", "PROFRT_QUIET": 1, "WORK_SECONDS": 1.2}
    outcome = run_to_the_end(tree, command, variables)
    assert outcome.harm(name) is None
    assert outcome.stderr == "" or name in MAY_GET_A_NOTICE | CANNOT_MAKE_FILES
    assert_hot(tree, name)


@pytest.mark.parametrize("name", cases(*ACROSS_LINKING))
def test_a_static_host_is_unharmed_and_profiled(tree, host, name):
    run_unharmed(tree, name, host(name, "-static", variant="static"), PROFRT=1, **BRIEF)
    assert_hot(tree, name)


@pytest.mark.parametrize("name", cases(*ACROSS_LINKING, "change_folder", "constructor_threads", "daemonize", "spawn"))
def test_a_host_that_was_not_linked_is_unharmed_and_profiled_by_profrt_record(tree, host, name):
    command = ["profrt", "record", "--", *host(name, variant="unlinked", link=False)]
    assert run_to_the_end(tree, command, BRIEF).harm(name) is None
    assert_hot(tree, name)


@pytest.mark.parametrize(
    "name", ["late_handler", "own_every_signal", "own_sample_signals", "read_signal_state", "wait_for_sample_signal"]
)
def test_a_host_whose_libraries_cannot_reach_the_hooks_is_unharmed_and_profiled(tree, host, name):
    command = host(name, "-DHOOKS_ARE_HIDDEN", "-Wl,--exclude-libs,ALL", variant="hidden")
    run_unharmed(tree, name, command, PROFRT=1, **BRIEF)
    assert_hot(tree, name)


@pytest.mark.parametrize("signal", ["SIGURG", "SIGWINCH", "SIGPROF", "SIGVTALRM"])
@pytest.mark.parametrize("name", ["exec_child", "own_sigprof", "reset_handlers"])
def test_a_host_is_unharmed_whichever_signal_is_chosen(tree, host, name, signal):
    run_unharmed(tree, name, host(name), PROFRT=1, PROFRT_SIGNAL=signal, **BRIEF)
    assert_hot(tree, name)


def test_a_host_can_wait_for_the_signal_that_samples_may_not_leave(tree, host):
    name = "wait_for_sample_signal"
    run_unharmed(tree, name, host(name), PROFRT=1, PROFRT_SIGNAL="SIGVTALRM", **BRIEF)


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_libraries_that_take_turns_at_one_address_keep_their_own_samples(tree, clock, build_id):
    command = build_host(tree, "replaced_library", library_flags=[f"-Wl,--build-id={build_id}"])
    run_unharmed(tree, "replaced_library", command, PROFRT=1, PROFRT_CLOCK=clock)
    folded = tree.folded()
    for function, share in {"in_plugin_one": 0.25, "in_plugin_two": 0.75}.items():
        path = {"main", "hot_replaced_library", "run_plugin", function}
        assert folded.share(lambda frames, path=path: path <= set(frames)) == pytest.approx(share, abs=0.12)
