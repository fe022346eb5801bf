"""Known mistakes are named, with their function and line, and sound code gets no finding."""

import json
import re
import shutil

import pytest
from support import ROOT, lean_env, need

PROGRAMS = ROOT / "tests/programs/findings"


def findings_of(tree, *command, mode="cpu"):
    tree.run(*command, env={"PROFRT": mode, "PROFRT_HZ": 2000})
    return json.loads(tree.report("--format", "json").stdout)["findings"]


def check_first(findings, kind, function, source):
    first = findings[0]
    assert (first["kind"], first["function"].split("::")[-1].split("<")[0], first["file"]) == (
        kind,
        function,
        str(source),
    )
    assert source.read_text().splitlines()[first["line"] - 1].endswith(f"// {kind}")


def build_rust(tree, level):
    flags = ["--edition", 2021, "-g", f"-Copt-level={level}", *(f"-Clink-arg={flag}" for flag in tree.link_flags)]
    tree.run(need("rustc"), *flags, PROGRAMS / "mistakes.rs", "-o", f"rust-{level}")
    return tree.folder / f"rust-{level}"


@pytest.fixture(scope="module")
def rust(module_tree):
    return build_rust(module_tree, 3)


@pytest.mark.parametrize(
    ("function", "kind"),
    [
        ("clone", "clone"),
        ("regrow", "regrow"),
        ("hashing", "default-hasher"),
        ("writing", "unbuffered-io"),
        ("reading", "unbuffered-io"),
        ("loading", "unbuffered-io"),
        ("storing", "unbuffered-io"),
        ("formatting", "formatting"),
        ("locking", "lock-contention"),
    ],
)
def test_a_rust_mistake_is_found_on_its_line_and_goes_with_its_fix(tree, rust, function, kind):
    mode = "wall" if function == "locking" else "cpu"
    check_first(findings_of(tree, rust, function, mode=mode), kind, function, PROGRAMS / "mistakes.rs")
    assert findings_of(tree, rust, f"{function} fixed", mode=mode) == []


@pytest.mark.parametrize("case", ["reading large", "loading pages", "storing pages", "seeking", "opening"])
def test_reads_and_writes_that_a_buffer_would_not_help_get_no_finding(tree, rust, case):
    assert findings_of(tree, rust, case) == []


def test_too_few_samples_to_show_a_seek_give_small_reads_no_finding(tree, rust):
    tree.profile(rust, "loading", env={"PROFRT_CLOCK": "posix", "PROFRT_HZ": 60})
    assert json.loads(tree.report("--format", "json").stdout)["findings"] == []


def test_small_reads_are_found_with_the_posix_clock_and_in_a_saved_profile(tree, rust):
    # For long enough that a busy machine gives it the ticks too.
    tree.profile(rust, "loading", 1200, env={"PROFRT_CLOCK": "posix"})
    tree.report("-o", "saved.profrtz")
    report = json.loads(tree.report("saved.profrtz", "--format", "json").stdout)
    check_first(report["findings"], "unbuffered-io", "loading", PROGRAMS / "mistakes.rs")
    keys = [(sample["stack"], sample["thread"], sample["time_ns"]) for sample in report["samples"]]
    assert len(set(keys)) == len(keys)


def test_the_first_screen_has_the_finding_and_the_line_that_calls_derived_code(tree, rust):
    line = findings_of(tree, rust, "clone")[0]["line"]
    screen = "\n".join(tree.report().stdout.splitlines()[:14])
    assert f"clone in mistakes.rs:{line}\n" in screen
    assert re.search(rf"% +mistakes.rs:{line} → Order::clone +mistakes::clone", screen)
    assert re.search(r"Evidence: .* Order::clone .*\nRemedy: Pass a reference", tree.report("--why").stdout)
    assert re.search(rf"Called by\n.* mistakes.rs:{line}\n", tree.report("--callers", "Order as .*Clone").stdout)


def test_a_saved_profile_has_the_same_findings_and_a_comparison_says_which_came_and_went(tree, rust):
    before = findings_of(tree, rust, "clone")
    tree.report("-o", "before.profrtz")
    assert json.loads(tree.report("before.profrtz", "--format", "json").stdout)["findings"] == before
    findings_of(tree, rust, "hashing")
    text = tree.report("--diff", "before.profrtz").stdout
    assert re.search(r"came .* default-hasher in mistakes::hashing.*\n *went .* clone in mistakes::clone", text)


@pytest.fixture(scope="module")
def cpp(module_tree):
    return module_tree.build(PROGRAMS / "mistakes.cpp", "-std=c++20")


@pytest.mark.parametrize(
    ("function", "kind"),
    [("copying", "clone"), ("regrow", "regrow"), ("writing", "unbuffered-io"), ("formatting", "formatting")],
)
def test_a_cpp_mistake_is_found_on_its_line_and_goes_with_its_fix(tree, cpp, function, kind):
    check_first(findings_of(tree, cpp, function), kind, function, PROGRAMS / "mistakes.cpp")
    assert findings_of(tree, cpp, function, "fixed") == []


def test_an_implicit_copy_counts_for_the_line_that_makes_it_and_a_written_one_for_itself(tree, cpp):
    tree.profile(cpp, "shipping")
    line = re.search(r"% +mistakes.cpp:(\d+) → .*Order::Order ", tree.report().stdout)[1]
    assert (PROGRAMS / "mistakes.cpp").read_text().splitlines()[int(line) - 1].endswith("// implicit")
    mine = tree.report("--format", "folded", "--just-my-code").stdout
    assert "Receipt::Receipt" in mine
    assert "Order::" not in mine


def test_a_build_with_no_optimization_is_the_first_finding(tree, rust, cpp):
    unoptimized = [build_rust(tree, 0), tree.build(PROGRAMS / "mistakes.cpp", "-std=c++20", "-O0")]
    for slow, quick in zip(unoptimized, [rust, cpp], strict=True):
        assert findings_of(tree, slow, "summing")[0]["kind"] == "unoptimized"
        assert findings_of(tree, quick, "summing") == []


@pytest.fixture(scope="module")
def lean(module_tree):
    shutil.copy(PROGRAMS / "Main.lean", module_tree.folder)
    (module_tree.folder / "lakefile.toml").write_text('name = "app"\n[[lean_exe]]\nname = "app"\nroot = "Main"\n')
    module_tree.run("profrt", "lake", "exe", "--no-report", "app", env=lean_env())
    return module_tree.folder / ".lake/build/profrt/app"


@pytest.mark.parametrize(
    ("function", "kind", "sound"),
    [
        ("history", "shared-copy", "historyFixed"),
        ("mixing", "bignum", "mixingFixed"),
        ("halve", "boxing", "factorial"),
        ("queueing", "append", "queueingFixed"),
        ("prefixing", "append", "prefixingFixed"),
        ("counting", "unspecialized", "countingFixed"),
        ("picking", "atomic-refcount", "pickingAlone"),
    ],
)
def test_a_lean_mistake_is_found_on_its_line_and_sound_code_has_none(tree, lean, function, kind, sound):
    first = findings_of(tree, lean, function)[0]
    assert (first["kind"], first["function"]) == (kind, function)
    if kind in {"unspecialized", "atomic-refcount"}:
        assert first["line"] is None
    else:
        assert (PROGRAMS / "Main.lean").read_text().splitlines()[first["line"] - 1].endswith(f"-- {kind}")
    assert findings_of(tree, lean, sound) == []


@pytest.mark.parametrize("mode", ["cpu", "wall"])
def test_the_generic_function_is_named_and_not_the_dearer_action_that_it_runs(tree, lean, mode):
    first = findings_of(tree, lean, "driving", mode=mode)[0]
    assert (first["kind"], first["function"]) == ("unspecialized", "driving")


def test_a_few_samples_are_enough_to_name_the_generic_function(tree, lean):
    # Next to none of them end in the wrapper that the monad calls.
    tree.profile(lean, "counting", env={"PROFRT_HZ": 300})
    assert "\ncounting runs in a monad" in tree.report().stdout
