"""Heap profiles of programs whose allocations are known."""

import json
import math
import signal
from pathlib import Path

import pytest

ALLOCATIONS = "tests/programs/modes/allocations.c"
EXACT = {"PROFRT": "heap", "PROFRT_HEAP_BYTES": 1}

# Bytes allocated, blocks allocated, bytes live at the end.
SITES = {
    "small_and_freed": (200_000_000, 2_000_000, 0),
    "large_and_freed": (100 * (3 << 20), 100, 0),
    "leaked": (100_000_000, 20_000, 100_000_000),
    "every_other_call": (111_111, 6, 0),
    "grown": (10_000, 4, 4000),
    "at_the_peak": (500 << 20, 500, 0),
    "freed_elsewhere": (200_000_000, 200_000, 0),
    "own_allocator": (64 * 128, 64, 16 * 128),
    "reported_twice": (777, 1, 777),
    "in_region": (4321, 1, 4321),
    "in_child": (2468, 1, 2468),
}
METRICS = ["alloc-bytes", "alloc-count", "live-bytes"]


def build(tree, source=ALLOCATIONS, *flags):
    return tree.build(source, *flags, "-L", tree.prefix / "lib", "-lprofrt-heap")


def by_site(tree, metric, *arguments, names=SITES):
    folded = tree.folded("--metric", metric, *arguments)
    return {name: folded.weight(lambda frames, name=name: name in frames) for name in names}


@pytest.fixture(scope="module")
def exact(module_tree):
    module_tree.run(build(module_tree), env=EXACT)
    return module_tree


@pytest.mark.parametrize("metric", METRICS)
def test_recording_every_allocation_is_exact(exact, metric):
    assert by_site(exact, metric) == {name: figures[METRICS.index(metric)] for name, figures in SITES.items()}


def test_the_peak_shows_what_was_live_then(exact):
    peak = by_site(exact, "peak-bytes")
    assert (peak["at_the_peak"], peak["grown"], peak["leaked"], peak["large_and_freed"]) == (500 << 20, 4000, 0, 0)


def test_threads_and_regions_select_allocations(exact):
    assert exact.folded("--thread", "^producer$").total == SITES["freed_elsewhere"][0]
    assert exact.folded("--region", "parse").total == 4321


def test_the_file_takes_under_half_a_byte_for_an_allocation(exact):
    assert (
        sum(file.stat().st_size for file in (exact.folder / "profrt-out").iterdir()) < SITES["small_and_freed"][1] / 2
    )


def test_the_default_is_within_sampling_error(tree):
    tree.run(build(tree), env={"PROFRT": "heap"})
    measured = {metric: by_site(tree, metric) for metric in METRICS}
    for name in ["small_and_freed", "large_and_freed", "leaked", "at_the_peak", "freed_elsewhere"]:
        five_deviations = 5 / math.sqrt(SITES[name][0] / 524288)
        for metric, expected in zip(METRICS, SITES[name], strict=True):
            assert measured[metric][name] == pytest.approx(expected, rel=five_deviations), (name, metric)


def test_fine_sampling_has_no_bias(tree):
    tree.run(build(tree), env={"PROFRT": "heap", "PROFRT_HEAP_BYTES": 1000})
    measured = by_site(tree, "alloc-bytes")
    for name in ["small_and_freed", "leaked", "freed_elsewhere"]:
        assert measured[name] == pytest.approx(SITES[name][0], rel=0.012)


def test_a_killed_run_keeps_its_figures(tree):
    tree.run(build(tree), "kill", env=EXACT, status=-signal.SIGKILL)
    assert by_site(tree, "live-bytes") == {name: figures[2] for name, figures in SITES.items()}


@pytest.mark.parametrize("hooks_are_linked", [False, True])
def test_record_counts_each_allocation_once(tree, hooks_are_linked):
    program = build(tree) if hooks_are_linked else tree.build(ALLOCATIONS)
    tree.run("profrt", "record", "--mode", "heap", "--", program, env={"PROFRT_HEAP_BYTES": 1})
    assert by_site(tree, "alloc-bytes") == {name: figures[0] for name, figures in SITES.items()}


def test_without_the_hooks_one_line_says_what_to_do(tree):
    stderr = tree.run(tree.build(ALLOCATIONS), env=EXACT).stderr
    assert stderr.count("\n") == 1 and "-lprofrt-heap" in stderr
    assert by_site(tree, "alloc-bytes")["own_allocator"] == SITES["own_allocator"][0]


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
def test_the_hooks_link_with_every_linker(tree, linker):
    program = build(tree, "tests/programs/modes/objects.cpp", f"-fuse-ld={linker}", "-Wl,--gc-sections")
    tree.run(program, env=EXACT)
    assert by_site(tree, "live-bytes", names=["objects_leaked"]) == {"objects_leaked": 2000}


@pytest.mark.parametrize("allocator", ["libc.so.6", "libjemalloc.so.2", "libmimalloc.so.2"])
def test_operator_new_is_counted_and_reaches_the_programs_allocator(tree, allocator):
    if not list(Path("/usr/lib").glob(f"*/{allocator}")):
        pytest.skip(f"{allocator} is not installed")
    flags = [] if allocator == "libc.so.6" else [f"-l:{allocator}"]
    result = tree.run(build(tree, "tests/programs/modes/objects.cpp", *flags), env=EXACT)
    assert int(result.stdout) == (104 if allocator == "libc.so.6" else 112)
    names = ["objects_deleted", "objects_leaked"]
    assert by_site(tree, "alloc-bytes", names=names) == {"objects_deleted": 800_000, "objects_leaked": 2000}
    assert by_site(tree, "live-bytes", names=names) == {"objects_deleted": 0, "objects_leaked": 2000}


CORNERS = "tests/programs/modes/heap_corners.c"


def test_children_that_each_allocate_less_than_a_sample_add_up(tree):
    tree.run(build(tree, CORNERS), "forks", env={"PROFRT": "heap"})
    assert by_site(tree, "alloc-bytes", names=["in_child"])["in_child"] == pytest.approx(100_000_000, rel=0.35)


def test_the_heap_over_time_shows_a_fall_when_it_happened(tree):
    tree.run(build(tree, CORNERS), "rests", env={"PROFRT": "heap"})
    points = json.loads(tree.report("--format", "json").stdout)["heap_over_time"]
    first_empty = next(point for point in points if point["time_ns"] > 90e6 and point["live_bytes"] < 50 << 20)
    assert points[-1]["time_ns"] - first_empty["time_ns"] > 450e6


def test_a_sampled_allocation_takes_little_of_a_fibers_stack(tree):
    assert int(tree.run(build(tree, CORNERS), "fiber", env={"PROFRT": "heap"}).stdout) < 1000
    assert by_site(tree, "alloc-bytes", names=["on_fiber"]) == {"on_fiber": 64 << 20}


def test_sampling_leaves_the_programs_floating_point_state_alone(tree):
    tree.run(build(tree, CORNERS), "floats", env={"PROFRT": "heap"})
    assert tree.folded().share_under("^churn$") > 0.9


def test_the_hooks_refuse_an_array_whose_size_overflows(tree):
    program = build(tree, CORNERS)
    for mode in ("0", "heap"):
        tree.run(program, "overflow", env={"PROFRT": mode})
