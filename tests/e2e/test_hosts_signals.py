"""Which signals the runtime takes, what that costs a program that uses them too, and children that libc never sees."""

import resource
import signal

import pytest
from hosts import CLOCKS, UNPRIVILEGED, build_host, build_program, open_to_all, profiles, report_json, seconds_under
from support import OWN_NAMES

QUIET = {"PROFRT_QUIET": 1}


@pytest.fixture(scope="module")
def actions(module_tree):
    return build_program(module_tree, "actions")


@pytest.mark.parametrize(("mode", "signals"), [("cpu", {"SIGBUS", "SIGVTALRM"}), ("heap", {"SIGBUS"})])
def test_the_runtime_handles_only_the_signals_that_the_mode_needs(tree, actions, mode, signals):
    handled = int(tree.run(actions, "list", env={"PROFRT": mode}).stdout, 16)
    assert {each.name for each in signal.Signals if handled >> (each - 1) & 1} == signals


def test_a_sigbus_that_the_program_ignores_interrupts_no_wait(tree, actions):
    assert tree.profile(actions, "ignore-sigbus").stdout == "ok\n"


def test_a_program_that_resets_its_handlers_out_of_the_hooks_sight_lives(tree):
    program = build_program(tree, "actions", link=False)
    assert tree.run(program, "reset", tree.prefix / "lib/libprofrt-preload.so").stdout == "ok\n"
    assert tree.folded(*OWN_NAMES).total > 0


@pytest.fixture(scope="module")
def bypasses(module_tree):
    """The command for each way to get the runtime."""
    build_program(module_tree, "bypasses", "-DPLUGIN", "-shared", "-fPIC", name="libbypasses.so", link=False)
    run_path = "-Wl,--enable-new-dtags,-rpath,$ORIGIN"
    unlinked = build_program(module_tree, "bypasses", run_path, name="unlinked", link=False)
    return {
        "linked": [build_program(module_tree, "bypasses", run_path, name="linked")],
        "preloaded": ["env", f"LD_PRELOAD={module_tree.prefix}/lib/libprofrt-preload.so", unlinked],
    }


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize(
    ("way", "how"),
    [(way, how) for way in ("linked", "preloaded") for how in ("dlsym", "dlvsym", "next", "__sigaction")],
)
def test_a_program_that_resets_its_handlers_with_libcs_own_function_lives(tree, bypasses, way, how, clock):
    variables = {"PROFRT_HZ": 10_000, "PROFRT_CLOCK": clock, **QUIET}
    assert tree.profile(*bypasses[way], how, env=variables).stdout == "ok\n"


@pytest.mark.parametrize("way", ["linked", "preloaded"])
def test_threads_that_sleep_while_samples_leave_the_fatal_signal_are_sampled_afterwards(tree, bypasses, way):
    assert tree.profile(*bypasses[way], "look-only").stdout == "ok\n"
    assert seconds_under(tree.folded(*OWN_NAMES), "after_sleep") > 0.03


@pytest.mark.parametrize("mode", ["0", "cpu"])
@pytest.mark.parametrize("way", ["linked", "preloaded"])
def test_the_loader_still_goes_by_its_caller(tree, bypasses, way, mode):
    assert tree.run(*bypasses[way], "lookups", env={"PROFRT": mode}).stdout == "ok\n"


def test_a_fortified_jump_may_leave_an_alternate_stack_that_lies_above_its_target(tree):
    program = build_program(tree, "actions", "-O2", "-U_FORTIFY_SOURCE", "-D_FORTIFY_SOURCE=2")
    assert tree.profile(program, "jump").stdout == "ok\n"


@pytest.mark.parametrize("clock", CLOCKS)
def test_no_sample_outlives_an_exec_that_no_hook_sees(tree, actions, clock):
    variables = {"PROFRT_HZ": 10_000, "PROFRT_CLOCK": clock, **QUIET}
    assert tree.profile(actions, "exec", 100, env=variables).stdout == "ok\n"


@pytest.mark.parametrize("name", ["own_sigurg", "own_sample_signals", "own_every_signal"])
def test_a_program_with_handlers_of_its_own_is_sampled_faster_than_the_tick(tree, name):
    tree.profile(*build_host(tree, name), env={"PROFRT_HZ": 10_000, "WORK_SECONDS": 0.4})
    # No tick is faster than 1000 Hz, and a clock with a real-time signal must be started again after 256.
    assert report_json(tree, *OWN_NAMES)["trust"]["samples"] > 900


@pytest.mark.parametrize("mode", ["cpu", "wall"])
def test_children_that_run_no_atfork_handler_are_recorded(tree, mode):
    result = tree.run(build_program(tree, "bare_forks", "-Wl,-z,now"), env={"PROFRT": mode, **QUIET})
    assert (result.stdout, result.stderr, len(profiles(tree))) == ("ok\n", "", 5)
    folded = tree.folded(*OWN_NAMES)
    for function in ["after_bare_fork", "after_clone", "after_fork_call", "after_clone_call"]:
        assert seconds_under(folded, function) > 0.025


@pytest.mark.parametrize("options", [{}, UNPRIVILEGED], ids=["as-is", "unprivileged"])
def test_mlockall_locks_the_programs_memory_and_leaves_out_the_runtimes(prefix, options):
    with open_to_all(prefix) as tree:
        program = build_program(tree, "locks_memory")
        most = 8 << 20
        options = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_MEMLOCK, (most, most)), **options}
        plain, profiled = (tree.run(program, env={"PROFRT": mode}, **options).stdout.split() for mode in ("0", "cpu"))
        for without, within in zip(plain, profiled, strict=True):
            assert int(within) < int(without) + 1024
        assert int(profiled[0]) > 3 << 10
        assert tree.folded(*OWN_NAMES).share_under("^hot_locks_memory") > 0.3
