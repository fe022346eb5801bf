"""Whole stacks where they are hardest to get: very deep recursion, and assembly with no unwind information."""

import re

import pytest
import workloads
from support import OWN_NAMES, ROOT, lean_env

CYCLES = {"mutual": ["ping", "pong"], "self": ["recurse", "recurse"]}
FRAME_POINTERS = ["-fomit-frame-pointer", "-fno-omit-frame-pointer"]
LATE_START = "tests/programs/unwind/late_start.c"
ODD_SHAPES = ROOT / "tests/unit/runtime/code/odd_shapes.S"


def profile_deep(tree, kind, depth, *flags):
    tree.profile(tree.build("tests/programs/unwind/deep.c", *flags), kind, depth)
    folded = tree.folded("--full")
    assert folded.whole_share() >= 0.99
    return folded


def stacks_with(folded, function):
    stacks = [frames for frames, _ in folded.stacks if function in frames]
    assert stacks, f"{function} was never sampled"
    return stacks


@pytest.mark.parametrize("flag", FRAME_POINTERS)
@pytest.mark.parametrize("kind", CYCLES)
def test_recursion_100_000_deep_keeps_every_frame(tree, kind, flag):
    folded = profile_deep(tree, kind, 100_000, flag)
    for frames in stacks_with(folded, "spin"):
        assert frames[frames.index("descend") + 1 : frames.index("spin")] == CYCLES[kind] * 50_000


@pytest.mark.parametrize("flag", FRAME_POINTERS)
def test_each_sample_of_a_recursion_whose_depth_varies_has_its_own_depth(tree, flag):
    folded = profile_deep(tree, "varying", 2000, flag)
    for function, depth in {"at_half_depth": 1000, "at_full_depth": 2000, "at_one_more": 2001}.items():
        assert {frames.count("recurse") for frames in stacks_with(folded, function)} == {depth}


@pytest.mark.parametrize("kind", CYCLES)
def test_past_the_depth_limit_both_ends_stay_with_a_marker_between(tree, kind):
    for frames in stacks_with(profile_deep(tree, kind, 1_500_000), "spin"):
        assert frames.count("[frames omitted]") == 1
        start, marker, end = (frames.index(name) for name in ("descend", "[frames omitted]", "spin"))
        assert frames[start + 1 : start + 200_001] == CYCLES[kind] * 100_000
        assert frames[end - 200_000 : end] == CYCLES[kind] * 100_000
        assert start + 200_000 < marker < end - 200_000


@pytest.mark.parametrize("mode", ["cpu", "heap"])
def test_a_call_at_the_very_end_of_a_function_is_that_functions(tree, mode):
    program = tree.build("tests/programs/modes/last_call.c", "-O0", "-lprofrt-heap")
    tree.run(program, env={"PROFRT": mode, "PROFRT_HEAP_BYTES": 1})
    assert {tuple(frames[:3]) for frames in stacks_with(tree.folded(), "finish")} == {("main", "caller", "finish")}


def test_guesses_that_fail_beyond_a_deep_recursion_leave_no_frames(tree):
    tree.profile(tree.build("tests/programs/unwind/rootless.c"))
    # A sample in the handler that ends the program would have more frames inside.
    outer_parts = {
        tuple(frames[: frames.index("spin_for_ever")]) for frames in stacks_with(tree.folded("--full"), "spin_for_ever")
    }
    assert outer_parts == {("[incomplete: no unwind info]",)}


def check_callers_of_odd_frame(tree, program, start, shape):
    tree.run(program, start, shape, env={"PROFRT": int(start == "early")})
    stacks = stacks_with(tree.folded("--full", *OWN_NAMES), "innermost")
    assert not any(frames[0].startswith("[incomplete") for frames in stacks)
    assert {tuple(frames[: frames.index("innermost")][-3:]) for frames in stacks} == {("work", "outer", shape)}


@pytest.mark.parametrize("start", ["early", "late"])
@pytest.mark.parametrize("flags", [[], ["-static"]], ids=["dynamic", "static"])
@pytest.mark.parametrize("shape", ["cfa_by_expression", "return_address_by_expression"])
def test_dwarf_expressions_are_followed_however_a_recording_starts(tree, shape, flags, start):
    check_callers_of_odd_frame(tree, tree.build(LATE_START, ODD_SHAPES, *flags), start, shape)


@pytest.mark.parametrize("start", ["early", "late"])
def test_libunwind_serves_a_recording_that_starts_beside_other_threads(tree, start):
    program = tree.build(LATE_START, ODD_SHAPES)
    check_callers_of_odd_frame(tree, program, start, "deeply_remembered_state")


def test_interpreted_functions_keep_their_places_on_both_sides_of_a_compiled_recursion(tree):
    tree.run("profrt", "record", "--", "lean", "--run", ROOT / "tests/programs/unwind/Replace.lean", env=lean_env())
    for frames in stacks_with(tree.folded("--full"), "burn"):
        levels = [place for place, frame in enumerate(frames) if frame.startswith("Lean.AssocList.replace")]
        assert len(levels) >= 5000
        assert frames.index("replaceLast") < levels[0] and levels[-1] < frames.index("isSame") < frames.index("burn")


def test_the_whole_lean_workload_reaches_the_root_and_has_names(tree):
    tree.profile(workloads.lean(tree))
    folded = tree.folded()
    assert folded.whole_share() >= 0.995
    assert folded.share_under(r"^[^ ]+\+0x[0-9a-f]+$") < 0.005


def test_gmps_assembly_lies_under_the_lean_function_that_called_it(tree):
    tree.profile(workloads.lean(tree), *["bignat"] * 4)
    folded = tree.folded()

    def is_in_gmp(frames):
        return any(re.search("^__gmp|libgmp", frame) for frame in frames)

    def has_its_callers(frames):
        lean = [frame for frame in frames if frame.startswith("Work.")]
        is_whole = not frames[0].startswith("[incomplete")
        return is_in_gmp(frames) and is_whole and bool(lean) and re.search("bignatPhase|fibBig", lean[-1])

    assert folded.share(is_in_gmp) > 0.5
    assert folded.weight(has_its_callers) >= 0.98 * folded.weight(is_in_gmp)
