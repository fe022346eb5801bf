"""Whole stacks where they are hardest to get: very deep recursion, and assembly with no unwind information."""

import re

import workloads


def spinning_stacks(tree, depth):
    tree.profile(tree.build("tests/programs/unwind/deep.c"), depth)
    folded = tree.folded("--full")
    assert folded.whole_share() >= 0.99
    assert folded.share_under("^spin$") > 0.5
    return [frames for frames, _ in folded.stacks if "spin" in frames]


def test_recursion_100_000_deep_keeps_every_frame(tree):
    for frames in spinning_stacks(tree, 100_000):
        assert frames[frames.index("descend") + 1 : frames.index("spin")] == ["ping", "pong"] * 50_000


def test_past_the_depth_limit_both_ends_stay_with_a_marker_between(tree):
    for frames in spinning_stacks(tree, 1_500_000):
        assert frames.count("[frames omitted]") == 1
        start, marker, end = (frames.index(name) for name in ("descend", "[frames omitted]", "spin"))
        assert frames[start + 1 : start + 200_001] == ["ping", "pong"] * 100_000
        assert frames[end - 200_000 : end] == ["ping", "pong"] * 100_000
        assert start + 200_000 < marker < end - 200_000


def test_the_whole_lean_workload_reaches_the_root_and_has_names(tree):
    tree.profile(workloads.lean(tree))
    folded = tree.folded()
    assert folded.whole_share() >= 0.995
    assert folded.share_under(r"^[^ ]+\+0x[0-9a-f]+$") < 0.005


def test_gmps_assembly_lies_under_the_lean_function_that_called_it(tree):
    tree.profile(workloads.lean(tree), "bignat")
    folded = tree.folded()

    def is_in_gmp(frames):
        return any(re.search("^__gmp|libgmp", frame) for frame in frames)

    def has_its_callers(frames):
        lean = [frame for frame in frames if frame.startswith("Work.")]
        is_whole = not frames[0].startswith("[incomplete")
        return is_in_gmp(frames) and is_whole and bool(lean) and re.search("bignatPhase|fibBig", lean[-1])

    assert folded.share(is_in_gmp) > 0.5
    assert folded.weight(has_its_callers) >= 0.98 * folded.weight(is_in_gmp)
