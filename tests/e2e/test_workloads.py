"""The main job on realistic Rust and Lean programs, built with no flag but -lprofrt."""

import re

import pytest
import workloads
from support import NAMELESS, OWN_NAMES

LEAN_PHASES = ["hash", "tree", "sort", "string", "interp", "json", "tasks", "names", "deep"]


def assert_whole_and_named(tree, function):
    everything, own = tree.folded(), tree.folded(*OWN_NAMES)
    for folded in (everything, own):
        assert folded.whole_share() >= 0.98
        assert folded.share_under(f"^{re.escape(function)}$") > 0
        assert folded.share_under(r"^\S+\+0x[0-9a-f]+$") < 0.01
    assert everything.nameless_share() < 0.01
    # Without its debug package, libc's inner functions have no names. Each shows after the function that led to it.
    assert own.share(lambda frames: any(NAMELESS.search(frame) and "libc.so" not in frame for frame in frames)) < 0.01
    assert 0 < own.nameless_share() < 0.25


@pytest.mark.parametrize("clock", ["auto", "posix"])
def test_rust_stacks_are_whole_and_named(tree, clock):
    tree.profile(workloads.rust(tree), 50, env={"PROFRT_CLOCK": clock})
    assert_whole_and_named(tree, "workload::copy_inner")


@pytest.mark.parametrize("clock", ["auto", "posix"])
def test_lean_stacks_are_whole_and_named(tree, clock):
    tree.profile(workloads.lean(tree), *(f"{phase}=50" for phase in LEAN_PHASES), env={"PROFRT_CLOCK": clock})
    assert_whole_and_named(tree, "Work.Expr.eval")
