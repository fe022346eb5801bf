"""A profile that is cut short or fails while it is being written costs the program nothing, and recording goes on."""

import signal

import pytest
from hosts import build_program, on_small_disk, profiles, run_to_the_end
from support import OWN_NAMES, ROOT, Folded, need

BUSY = {"PROFRT_HZ": 4000, "PROFRT_HEAP_BYTES": 4096, "PROFRT_QUIET": 1, "PROFRT_OUT": "profrt-out"}
SETUPS = ["plain", "block", "block-unseen", "handle", "ignore"]


@pytest.fixture(scope="module")
def program(module_tree):
    return build_program(module_tree, "loses_profile", "-lprofrt-heap")


def assert_recording_went_on(tree, outcome, *options):
    assert outcome.harm("loses_profile") is None
    # The wall-clock thread may be the one to notice, and it has no stderr.
    assert outcome.stderr.count("\n") == outcome.stderr.count("new file") <= 1
    [_, second] = sorted(profiles(tree), key=lambda path: len(path.name))
    report = tree.report("--format", "folded", *OWN_NAMES, *options, second)
    assert "new file" in report.stderr and Folded(report.stdout).share_under("^after_damage") > 0.3


@pytest.mark.parametrize("mode", ["cpu", "wall", "heap"])
@pytest.mark.parametrize("setup", SETUPS)
def test_an_emptied_profile_is_survived_whatever_the_program_does_about_sigbus(tree, program, mode, setup):
    outcome = run_to_the_end(tree, [program, 0, setup], {"PROFRT": mode, **BUSY})
    assert_recording_went_on(tree, outcome, *(["--metric", "alloc-bytes"] if mode == "heap" else []))


@pytest.mark.parametrize("length", [1, 100, 4096, 5000])
def test_a_profile_that_is_cut_to_any_length_is_survived(tree, program, length):
    outcome = run_to_the_end(tree, [program, length, "block"], {"PROFRT": "cpu,heap", **BUSY})
    assert_recording_went_on(tree, outcome)


def test_a_hole_in_the_profile_on_a_full_disk_is_survived(tree, program):
    assert on_small_disk(tree, "1m", f"{program} hole block").stdout == "ok\n"
    assert len(profiles(tree)) > 1


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_address_sanitizer_takes_a_lost_profile_for_no_crash(tree, compiler):
    program = build_program(tree, "loses_profile", "-fsanitize=address", compiler=compiler)
    variables = {"PROFRT": 1, "ASAN_OPTIONS": "detect_leaks=0", **BUSY}
    assert_recording_went_on(tree, run_to_the_end(tree, [program, 0, "plain"], variables))


def test_a_debugger_sees_the_programs_own_bus_error_at_its_address(tree):
    (tree.folder / "fault.c").write_text(
        '#include "tests/hosts/bus_error.h"\n'
        'int main(void) { volatile char* page = page_past_the_end(); dprintf(1, "at %p\\n", page); return *page; }\n'
    )
    program = tree.build(tree.folder / "fault.c", "-I", ROOT)
    tree.profile(program, status=-signal.SIGBUS)
    # The second stop is the delivery that ends the program, and so shows what a core dump would hold.
    commands = ["run", "continue", "print $_siginfo._sifields._sigfault.si_addr", "backtrace", "continue"]
    output = tree.profile(need("gdb"), "-nx", "-batch", *(f"--ex={each}" for each in commands), program).stdout
    address = output.split("at 0x")[1].split()[0]
    assert f"(void *) 0x{address}\n#0  main " in output and "terminated with signal SIGBUS" in output, output
