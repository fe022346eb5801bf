"""The main job on realistic Rust and Lean programs, built with no flag but -lprofrt."""

import pytest
import workloads

LEAN_PHASES = ["hash", "tree", "sort", "string", "interp", "json", "tasks", "names", "deep"]


def assert_whole_and_named(tree, function):
    (tree.folder / "no-debug-files").mkdir()
    for options in ([], ["--debug-dir", "no-debug-files"]):
        folded = tree.folded(*options)
        frames = {frame for stack, _ in folded.stacks for frame in stack}
        assert folded.whole_share() >= 0.98
        assert not [frame for frame in frames if "[unknown]" in frame or frame == "??"]
        assert function in frames


@pytest.mark.parametrize("clock", ["auto", "posix"])
def test_rust_stacks_are_whole_and_named(tree, clock):
    tree.profile(workloads.rust(tree), env={"PROFRT_CLOCK": clock})
    assert_whole_and_named(tree, "workload::copy_inner")


@pytest.mark.parametrize("clock", ["auto", "posix"])
def test_lean_stacks_are_whole_and_named(tree, clock):
    tree.profile(workloads.lean(tree), *LEAN_PHASES, env={"PROFRT_CLOCK": clock})
    assert_whole_and_named(tree, "Work.Expr.eval")
