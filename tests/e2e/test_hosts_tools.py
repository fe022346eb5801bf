"""Sanitizers, debuggers and languages that catch stack overflows work as they do unprofiled."""

import signal

import pytest
from hosts import CLOCKS, build_host, build_program, run_to_the_end
from support import CACHE, ROOT, lean_env, need

PROGRAMS = ROOT / "tests/programs/hosts"
ASAN = "-fsanitize=address"
COMPILERS = ["gcc", "clang"]


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("name", ["fork_storm", "malloc_storm", "masked_threads", "own_sigurg", "spawn"])
def test_a_host_built_with_address_sanitizer_is_unharmed_and_profiled(tree, name, compiler):
    variables = {"PROFRT": 1, "PROFRT_QUIET": 1, "PROFRT_HZ": 2000, "WORK_SECONDS": 0.2}
    outcome = run_to_the_end(tree, build_host(tree, name, ASAN, compiler=compiler), variables)
    assert outcome.harm(name) is None and outcome.stderr == ""
    assert tree.folded().share_under(f"^hot_{name}") >= 0.3


@pytest.mark.parametrize("compiler", COMPILERS)
def test_address_sanitizer_still_reports_a_bad_read_and_a_crash(tree, compiler):
    errors = tree.profile(build_program(tree, "faulty", ASAN, compiler=compiler), status=1).stderr
    assert "heap-buffer-overflow" in errors and "hot_faulty" in errors
    assert tree.folded().share_under("^hot_faulty") >= 0.3
    errors = tree.profile(*build_host(tree, "die_segv", ASAN, compiler=compiler), status=1).stderr
    assert "AddressSanitizer: SEGV" in errors and " in main " in errors


@pytest.mark.parametrize("clock", CLOCKS)
def test_gdb_stops_only_where_it_is_told_to(tree, clock):
    commands = ["break hot_busy", "run", "finish", "continue", "backtrace", "stepi 300", "delete", "continue"]
    gdb = [need("gdb"), "-nx", "-batch", *(word for command in commands for word in ("-ex", command))]
    output = tree.profile(*gdb, build_program(tree, "busy"), env={"PROFRT_CLOCK": clock}, timeout=120).stdout
    assert output.count("Breakpoint 1, ") == 2 and "received signal" not in output, output
    assert "start_thread" in output and "ok\n" in output and "exited normally" in output, output
    assert tree.folded().share_under("^hot_busy") >= 0.3


@pytest.fixture(scope="module")
def rust_overflow(module_tree):
    link = ["-L", module_tree.prefix / "lib", "-Clink-arg=-lprofrt"]
    module_tree.run(need("rustc"), "--edition=2021", "-O", PROGRAMS / "overflow.rs", *link)
    return module_tree.folder / "overflow"


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("arguments", [[], ["thread"]], ids=["main", "thread"])
def test_rust_still_says_that_its_stack_overflowed(tree, rust_overflow, arguments, clock):
    result = tree.profile(rust_overflow, *arguments, env={"PROFRT_CLOCK": clock}, status=-signal.SIGABRT)
    assert "has overflowed its stack" in result.stderr
    assert tree.folded().share_under("hot_overflow") >= 0.3


@pytest.fixture(scope="module")
def lean_overflow(module_tree):
    source = module_tree.folder / "Overflow.lean"
    source.write_text((PROGRAMS / source.name).read_text())
    module_tree.run("lean", source.name, "-c", "Overflow.c", env=lean_env())
    module_tree.run("leanc", "-O2", "Overflow.c", "-o", "Overflow", *module_tree.link_flags, env=lean_env())
    return module_tree.folder / "Overflow"


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.slow
def test_lean_still_says_that_its_stack_overflowed(tree, lean_overflow, clock):
    result = tree.profile(lean_overflow, env={"PROFRT_CLOCK": clock}, status=-signal.SIGABRT)
    assert "Stack overflow detected" in result.stderr and "recording to" in result.stderr
    assert tree.folded().total > 0


@pytest.fixture(scope="module")
def go_program(module_tree):
    env = {"GOCACHE": CACHE / "go", "HOME": module_tree.folder, "GOTOOLCHAIN": "local", "CGO_ENABLED": 1}
    module_tree.run(need("go"), "build", "-o", "preempted", PROGRAMS / "preempted.go", env=env)
    return module_tree.folder / "preempted"


@pytest.mark.parametrize("mode", ["cpu", "wall"])
def test_go_still_preempts_its_goroutines_and_turns_a_fault_into_a_panic(tree, go_program, mode):
    assert tree.run("profrt", "record", "--mode", mode, "--", go_program, timeout=120).stdout == "ok\n"
    # A tick that waits with a SIGURG arrives after Go has sent the goroutine into asyncPreempt.
    assert tree.folded().share_under("hotPreempted|asyncPreempt") > (0.3 if mode == "cpu" else 0)
