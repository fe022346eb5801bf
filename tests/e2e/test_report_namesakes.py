"""Functions that share a name stay apart."""

import json
import shutil

import pytest
from support import ROOT

SOURCES = ROOT / "tests/programs/report/namesakes"


def record(tree, checkout, *flags):
    shutil.copytree(SOURCES, tree.folder / checkout, dirs_exist_ok=True)
    folder = tree.folder / checkout
    program = tree.build(folder / "b/util.c", folder / "a/util.c", *flags, name=f"{checkout}/app")
    tree.profile(program, env={"PROFRT_OUT": f"{checkout}/out"})
    return f"{checkout}/out"


def inits(tree, *arguments):
    functions = json.loads(tree.report("--format", "json", *arguments).stdout)["functions"]
    found = sorted((f for f in functions if f["name"] == "init"), key=lambda function: function["file"][-8:])
    assert [function["file"][-8:] for function in found] == ["a/util.c", "b/util.c"]
    return found


def about(shares):
    return pytest.approx(shares * 60e6, rel=0.35)


@pytest.fixture(scope="module")
def two(module_tree):
    return module_tree, record(module_tree, "one"), record(module_tree, "other", "-DSHARE=5")


@pytest.mark.parametrize("options", [[], ["--full"]], ids=["short", "full"])
def test_static_functions_of_one_name_and_line_are_two(two, options):
    tree, one, _ = two
    assert [function["self"] for function in inits(tree, one, *options)] == [about(1), about(2)]


def test_a_call_between_them_is_not_taken_for_recursion(two):
    tree, one, _ = two
    assert tree.folded(one).share(lambda frames: frames[:4] == ["main", "init", "first", "init"]) > 0.2


def test_two_checkouts_merge_file_by_file(two):
    tree, one, other = two
    assert [function["self"] for function in inits(tree, one, other)] == [about(2), about(7)]


def test_a_comparison_pairs_each_with_its_own(two):
    tree, one, other = two
    pairs = [(function["base"]["self"], function["self"]) for function in inits(tree, other, "--diff", one)]
    assert pairs == [(about(1), about(1)), (about(2), about(5))]
