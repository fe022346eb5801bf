"""Lean's compiler keeps no lines. Those that a report gives are right, or are a range that holds the right one."""

import json
from collections import Counter

import pytest
from support import lean_env
from toolchains import SPIN, write_files

SOURCE = SPIN.with_name("Lines.lean").read_text()


def line_of(mark):
    return next(number for number, line in enumerate(SOURCE.splitlines(), 1) if line.endswith(f"-- {mark}"))


def build(tree, source):
    write_files(tree.folder, {"lakefile.toml": 'name = "app"\n[[lean_exe]]\nname = "app"\nroot = "Main"\n'})
    (tree.folder / "Main.lean").write_bytes(source.encode())
    tree.run("profrt", "lake", "exe", "--no-report", "app", "threeLoops", env=lean_env())
    return tree.folder / ".lake/build/profrt/app"


@pytest.fixture(scope="module")
def program(module_tree):
    return build(module_tree, SOURCE)


def caller_of_churn(tree):
    """The name, and the first and last candidate line."""
    report = json.loads(tree.report("--format", "json").stdout)
    callers = []
    for stack in report["stacks"]:
        frame = report["frames"][stack["frame"]]
        function = report["functions"][frame["function"]]
        is_caller = function["origin"] == "user" and "churn" not in function["name"]
        outer = None if stack["parent"] is None else callers[stack["parent"]]
        callers.append((function["name"], *(frame["candidates"] or [0, 0])) if is_caller else outer)
    weights = Counter()
    for sample in report["samples"]:
        weights[callers[sample["stack"]]] += sample["weight"]
    return weights.most_common(1)[0][0]


@pytest.mark.parametrize(
    ("case", "name"),
    [
        ("threeLoops", f"threeLoops (for loop, line {line_of('second loop')})"),
        ("nested", f"nested (for loop, line {line_of('inner loop')})"),
        ("lambdas", f"lambdas (lambda, line {line_of('lambdas works')})"),
    ],
)
def test_a_loop_or_a_lambda_is_named_by_its_line_and_has_the_line_of_its_call(tree, program, case, name):
    tree.profile(program, case)
    assert caller_of_churn(tree) == (name, line_of(f"{case} works"), line_of(f"{case} works"))


@pytest.mark.parametrize("case", ["searching", "twice", "adding"])
def test_where_several_lines_fit_the_right_one_is_among_them(tree, program, case):
    tree.profile(program, case)
    name, first, last = caller_of_churn(tree)
    assert name.startswith(case) and "for loop" not in name
    assert first <= line_of(f"{case} works") <= last < first + 6


def test_a_source_saved_on_windows_gives_the_same_lines_and_moved_loops_compare_with_themselves(tree):
    build(tree, SOURCE)
    build(tree, ("\n\n" + SOURCE).replace("\n", "\r\n"))
    name = f"threeLoops (for loop, line {line_of('second loop') + 2})"
    assert caller_of_churn(tree) == (name, line_of("threeLoops works") + 2, line_of("threeLoops works") + 2)
    compared = tree.report("--diff", "profrt-out", "--format", "folded").stdout
    assert name in compared and f"(for loop, line {line_of('second loop')})" not in compared
