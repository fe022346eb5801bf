"""Each version of the saved format means today what it meant to the release that wrote it."""

import json

import pytest
from support import ROOT

SAVED = ROOT / "tests/profiles/saved"
HEAP_METRICS = ["alloc-bytes", "alloc-count", "live-bytes", "peak-bytes"]
CASES = [("v1-wall", "wall"), *(("v1-heap", metric) for metric in HEAP_METRICS)]
CASES += [("v2-all", metric) for metric in ["cpu", "wall", *HEAP_METRICS, "growth-bytes"]]


@pytest.mark.parametrize(("name", "metric"), CASES)
def test_a_saved_profile_keeps_its_stacks_and_weights_also_when_saved_again(tree, name, metric):
    expected = json.loads((SAVED / "expected.json").read_text())[name][metric]
    tree.report(SAVED / f"{name}.profrtz", "-o", "again.profrtz")
    for path in (SAVED / f"{name}.profrtz", "again.profrtz"):
        assert tree.report(path, "--format", "folded", "--metric", metric).stdout.splitlines() == expected


def test_a_wall_clock_profile_of_version_1_has_cpu_time_too(tree):
    wall, cpu = (
        json.loads(tree.report(SAVED / "v1-wall.profrtz", "--format", "json", "--metric", metric).stdout)
        for metric in ("wall", "cpu")
    )
    assert cpu["total"] == cpu["trust"]["total"] == wall["total"] - wall["trust"]["waiting"] < wall["total"]


def test_the_last_section_of_version_1_is_kept(tree):
    """It has the counts of iterations."""
    tree.report(SAVED / "v1-bench.profrtz", "-o", "again.profrtz")
    compared = tree.report("again.profrtz", "--bench", "--diff", SAVED / "v1-bench.profrtz", "--format", "json")
    (benchmark,) = json.loads(compared.stdout)["benchmarks"]
    assert (benchmark["name"], benchmark["iterations"]) == ("loop", 40)
