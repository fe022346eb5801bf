"""--fail-over fails a job on a regression and names the function. Allocations are exact, so they stand in for time."""

import pytest

EXACT = {"PROFRT_HEAP_BYTES": 1}


@pytest.fixture(scope="module")
def program(module_tree):
    return module_tree.build("tests/programs/findings/steps.c", link=False)


def compare(tree, program, before, after, *options, status):
    command = ["profrt", "compare", "--mode", "heap", "--runs", 5, *options, "--", program, before]
    return tree.run(*command, "--vs", program, after, env=EXACT, status=status)


def test_growth_over_the_limit_exits_with_3_and_names_the_function(tree, program):
    result = compare(tree, program, 1000, 1250, "--fail-over", "10%", status=3)
    assert "regression: bytes allocated changed by +25.0%" in result.stderr
    assert "from 5 runs against 5" in result.stderr and "parses (steps.c:7) grew most" in result.stderr
    assert "+25.0%" in result.stdout


@pytest.mark.parametrize("after", [500, 1000, 1090])
def test_anything_less_passes(tree, program, after):
    assert "passed" in compare(tree, program, 1000, after, "--fail-over", 10, status=0).stderr


@pytest.mark.parametrize("metric", ["alloc-bytes", "live-bytes", "growth-bytes", "peak-bytes"])
def test_sides_with_different_numbers_of_runs_are_compared_run_for_run(tree, program, metric):
    for folder, runs in [("base", 2), ("new", 3)]:
        for _ in range(runs):
            tree.run("profrt", "record", "--mode", "heap", "-o", folder, "--", program, 1000, env=EXACT)
    tree.report("base", "-o", "base.profrtz")
    for base in ["base", "base.profrtz"]:
        assert "changed by +0.0%" in tree.report("--diff", base, "new", "--metric", metric, "--fail-over", 0).stderr


def test_one_run_of_time_a_side_gets_a_warning(tree, program):
    for folder, rounds in [("base", 1_000_000), ("new", 20_000_000)]:
        tree.run("profrt", "record", "-o", folder, "--", program, 1, rounds)
    errors = tree.report("--diff", "base", "new", "--fail-over", 10, status=3).stderr
    assert "profrt compare" in errors and "grew most" in errors


def test_a_command_that_fails_is_no_regression_and_wrong_usage_runs_nothing(tree, program):
    assert "exited with 1" in compare(tree, program, 1000, 0, status=1).stderr
    compare(tree, program, 1, 1, "--fail-over", "much", status=2)
    assert "alloc-bytes" in compare(tree, program, 1, 1, "--metric", "much", status=2).stderr
    assert "--vs" in tree.run("profrt", "compare", "--", program, 1, status=2).stderr
    assert [folder.name for folder in (tree.folder / "profrt-out").iterdir()] == ["compare-1"]
    assert "--diff" in tree.report("--fail-over", 10, status=2).stderr
    assert "percentage" in tree.report("--diff", ".", "--fail-over", "nan", status=2).stderr
