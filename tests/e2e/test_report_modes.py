"""profrt-report on wall-clock and heap profiles."""

import re

import pytest


@pytest.fixture(scope="module")
def both(module_tree):
    waits = module_tree.build("tests/programs/report/waits.c")
    module_tree.profile(waits, env={"PROFRT": "wall", "PROFRT_OUT": "wall"})
    allocations = module_tree.build("tests/programs/report/allocations.c", "-lprofrt-heap")
    module_tree.profile(allocations, env={"PROFRT": "heap", "PROFRT_OUT": "heap", "PROFRT_HEAP_BYTES": 1})
    module_tree.report("heap", "-o", "heap.profrtz")
    return module_tree


def test_running_and_waiting_are_told_apart(both):
    folded = both.folded("wall")
    assert folded.weight(lambda frames: "nap" in frames and frames[-1] == "[waiting]") > 830_000
    assert folded.weight(lambda frames: frames[-1] == "compute") > 100_000
    text = both.report("wall").stdout
    assert re.search(r"running in it\n.* compute ", text)
    assert re.search(r"waiting in it\n(.+\n)*.* sleep +nap → \w*sleep", text)


def test_an_idle_pool_does_not_drown_the_report(both):
    assert both.folded("wall").share_under("^idle$") == 0
    assert both.folded("wall", "--idle-threads").share_under("^idle$") > 0.9
    assert "without 16 idle pool threads" in both.report("wall").stdout


@pytest.mark.parametrize("path", ["heap", "heap.profrtz"])
@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("alloc-bytes", [50_000, 1_000_000, 100_000]),
        ("alloc-count", [10, 1, 1000]),
        ("live-bytes", [50_000, 0, 0]),
        ("peak-bytes", [50_000, 1_000_000, 0]),
    ],
)
def test_each_heap_metric_weighs_the_stacks(both, path, metric, expected):
    folded = both.folded(path, "--metric", metric)
    assert [folded.weight(lambda frames, f=f: f in frames) for f in ["leak", "spike", "churn"]] == expected


def test_the_heap_summary_gives_every_metric_of_what_was_selected(both):
    text = both.report("heap", "--focus", "^(leak|churn)$").stdout
    assert "Allocated 146 KiB in 1,010 allocations; 48.8 KiB live at the peak, 48.8 KiB at the end" in text


def test_modes_are_neither_merged_nor_compared(both):
    assert "cannot be merged" in both.report("wall", "heap", status=1).stderr
    assert "cannot compare" in both.report("wall", "--diff", "heap", status=1).stderr


def test_saving_merges_on_the_metric_that_all_have(both):
    both.profile(both.folder / "waits", env={"PROFRT": "cpu", "PROFRT_OUT": "cpu"})
    expected = sum(both.folded(path, "--metric", "cpu").weight(lambda _: True) for path in ["cpu", "wall"])
    for paths in (["cpu", "wall"], ["wall", "cpu"]):
        assert "wall mode, so it is left out" in both.report(*paths, "-o", "merged.profrtz").stderr
        assert both.folded("merged.profrtz").weight(lambda _: True) == pytest.approx(expected, rel=0.001)
    refusal = both.report("cpu", "heap", "-o", "merged.profrtz", status=1).stderr
    assert "cannot be merged" in refusal and "--metric" not in refusal
