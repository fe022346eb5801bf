"""Functions that Lean interprets show among the native frames, and another build's layout does no harm."""

import re
import shutil
from collections import Counter

import pytest
from support import ROOT, Tree, lean_env, need

PROGRAMS = ROOT / "tests/programs/embed"
UNKNOWN_LAYOUT = "unknown layout"


def record(tree, *arguments):
    result = tree.run("profrt", "record", "--", "lean", *arguments, env=lean_env())
    assert UNKNOWN_LAYOUT not in result.stderr + tree.report().stderr
    return result


def share_of_calls(folded, function, pattern):
    """Of the time under `function`, the share whose stack, joined with `;`, matches."""
    under = folded.weight(lambda frames: function in frames)
    assert under > 20_000, f"{function} is missing from {folded.stacks}"
    return folded.weight(lambda frames: function in frames and re.search(pattern, ";".join(frames))) / under


def test_a_slow_recursive_function_holds_most_of_the_time_under_its_own_name(tree):
    assert record(tree, "--run", PROGRAMS / "Slow.lean", "32").stdout == "2178309\n"
    folded = tree.folded()
    assert folded.share(lambda frames: "slowFib" in frames) > 0.6
    self_time = Counter()
    for frames, weight in folded.stacks:
        self_time[frames[-1]] += weight
    assert self_time.most_common(1)[0][0] == "slowFib"
    assert share_of_calls(folded, "slowFib", r"(^|;)main;slowFib(;(?!slowFib)[^;]+)*$") > 0.99


@pytest.fixture(scope="module")
def shapes(module_tree):
    record(module_tree, "--run", PROGRAMS / "Shapes.lean")
    return module_tree


@pytest.mark.parametrize(
    ("function", "stack"),
    [
        ("slowlyBefore", r"main;sortAll;(List\.MergeSort[^;]+;)+slowlyBefore"),
        ("onWorker", r"(^|;)main;\[task\];main\._lam_0;onWorker;burn"),
        ("descend", r"main;descend(;burn|(;(?!descend|burn)[^;]+)*$)"),
        ("constant", r"main;constant;(constant\._closed_\d;)*burn"),
        ("Odd.«name with spaces».α₁_𝔸'", r"main;Odd[^;]+;burn"),  # noqa: RUF001
    ],
    ids=["callback", "task", "deep", "constant", "private"],
)
def test_functions_show_in_their_place_under_short_names(shapes, function, stack):
    assert share_of_calls(shapes.folded(), function, stack) > 0.95


def test_the_full_report_has_exact_names_and_every_level_among_the_native_frames(shapes):
    names = shapes.folded("--full", "--focus", r"^_private.*Odd").stacks[0][0]
    assert re.fullmatch(r"_private\.\S+\.0\.Odd\.«name with spaces»\.[^.]+\._redArg", names[0])
    deepest = max((frames for frames, _ in shapes.folded("--full", "--focus", "^descend$").stacks), key=len)
    assert deepest.count("descend") == 20001
    assert len(deepest) > 3 * 20000


@pytest.mark.parametrize(
    ("mode", "stack"), [("wall", r"main;Task\.get;.*\[waiting\]$"), ("heap", r"main;descend;operator new")]
)
def test_waits_and_allocations_have_interpreted_frames_too(tree, mode, stack):
    # `descend` allocates a few MB, which the default spacing of samples could miss.
    env = {"PROFRT_HEAP_BYTES": 100_000, **lean_env()}
    tree.run("profrt", "record", "--mode", mode, "--", "lean", "--run", PROGRAMS / "Shapes.lean", env=env)
    assert tree.folded().weight(lambda frames: re.search(stack, ";".join(frames))) > 20_000


@pytest.mark.slow
def test_eval_tactics_and_nested_interpreters_show(tree):
    record(tree, PROGRAMS / "Tactic.lean")
    folded = tree.folded()
    assert share_of_calls(folded, "evaluated", r"elabEval.*;_eval[^;]*;(.*;)?evaluated;burn") > 0.95
    assert share_of_calls(folded, "ponder", r"Tactic\.evalTactic.*;[^;]*tacticSlow_trivial[^;]*;ponder;burn") > 0.95
    assert share_of_calls(folded, "inner", r"nested.*;outer;.*elabCommand.*elabEval.*;inner;burn") > 0.95


@pytest.mark.slow
def test_an_interpreter_that_is_linked_into_a_program_is_read_too(tree):
    project = Tree(tree.prefix, tree.folder / "host")
    project.folder.mkdir()
    shutil.copy(PROGRAMS / "Host.lean", project.folder)
    # lld links all of Lean in a fraction of the time that GNU ld takes.
    need("ld.lld")
    lakefile = """name = "host"
        moreLinkArgs = ["-fuse-ld=lld"]
        [[lean_exe]]
        name = "host"
        root = "Host"
        supportInterpreter = true
    """
    (project.folder / "lakefile.toml").write_text(lakefile)
    project.run("lake", "build", "host", env={"LEAN_CC": need("clang"), **lean_env()})
    project.run("profrt", "record", "--", ".lake/build/bin/host", PROGRAMS / "Slow.lean", "29", env=lean_env())
    folded = project.folded()
    assert share_of_calls(folded, "slowFib", r"(^|;)main;slowFib(;(?!slowFib|lean::ir::)[^;]+)*$") > 0.95
    shutil.rmtree(project.folder / ".lake")


def profile_mock(tree, *flags):
    result = tree.profile(tree.build(PROGRAMS / "mock_lean.cpp", "-rdynamic", *flags))
    report = tree.report()
    return tree.folded("--full"), result.stderr + report.stderr


def test_the_mock_is_read_when_it_has_leans_layout(tree):
    folded, messages = profile_mock(tree)
    assert folded.share(lambda frames: frames.count("mocked") == 6) > 0.8
    assert UNKNOWN_LAYOUT not in messages


@pytest.mark.parametrize("change", ["WIDER_CALLS", "OTHER_MESSAGES", "OTHER_TAGS", "UNREADABLE_NAMES"])
def test_another_layout_gives_native_frames_and_a_note(tree, change):
    folded, messages = profile_mock(tree, f"-D{change}")
    assert folded.share_under("mocked") == 0
    assert folded.share(lambda frames: sum("eval_body" in frame for frame in frames) == 6) > 0.8
    assert UNKNOWN_LAYOUT in messages
