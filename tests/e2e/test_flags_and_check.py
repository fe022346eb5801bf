"""`profrt flags`, `profrt check` and `profrt demangle`."""

import json
import re
import shlex

import pytest
from support import need
from toolchains import SPIN, assert_spin_profile


def flags(tree, *options):
    (line,) = tree.run("profrt", "flags", *options).stdout.splitlines()
    return shlex.split(line)


def findings(tree, *arguments):
    """Maps each topic to its verdict and its text, remedy included."""
    output = tree.run("profrt", "check", *arguments).stdout
    found = re.findall(r"^  (ok|note|warning) +(.+?): (.*(?:\n {4,}.*)?)", output, re.M)
    return {topic: (verdict, text) for verdict, topic, text in found}


@pytest.mark.parametrize("language", ["c", "c++", "rust", "lean"])
def test_each_preset_adds_to_the_one_before_and_the_steps_make_up_the_whole(tree, language):
    minimal, recommended, perf, exact = (
        flags(tree, "--lang", language, "--preset", preset) for preset in ("minimal", "recommended", "perf", "exact")
    )
    assert [flag for flag in minimal if not flag.startswith(("-I", "-L"))] == ["-lprofrt"]
    assert set(minimal) < set(recommended) < set(perf) < set(exact)
    assert {flag for flag in perf if "frame-pointer" in flag} == set(perf) - set(recommended)
    assert flags(tree, "--lang", language) == recommended
    assert flags(tree, "--lang", language, "--compile") + flags(tree, "--lang", language, "--link") == recommended
    assert json.loads(tree.run("profrt", "flags", "--lang", language, "--json").stdout) == recommended


@pytest.mark.parametrize("compiler", ["gcc", "clang", "rustc"])
def test_only_the_exact_preset_keeps_every_caller(tree, compiler):
    source = SPIN.with_name("callers.rs" if compiler == "rustc" else "callers.c")
    language, options = ("rust", ["-O"]) if compiler == "rustc" else ("c", ["-O2", "-Werror"])
    if compiler == "rustc" and "--opt-disable=" not in tree.run(need("rustc"), "-Cllvm-args=--help-hidden").stdout:
        pytest.skip("this rustc's LLVM is too old for the exact preset")

    def shares(preset):
        tree.run(need(compiler), *options, source, "-o", preset, *flags(tree, "--lang", language, "--preset", preset))
        tree.profile(f"./{preset}")
        folded = tree.folded()
        return [folded.share_under(name) for name in ("tail_caller", "first_twin", "second_twin")]

    assert min(shares("minimal")) < 0.05
    assert all(0.25 < share < 0.75 for share in shares("exact"))


def test_compiling_and_linking_can_be_separate_steps(tree):
    tree.run("gcc", "-O2", "-c", SPIN, *flags(tree, "--lang", "c", "--compile"))
    tree.run("gcc", "spin.o", "-o", "spin", *flags(tree, "--lang", "c", "--link"))
    tree.profile("./spin")
    assert_spin_profile(tree.folded())


@pytest.mark.parametrize("options", [[], ["--lang", "go"], ["--lang", "c", "--compile", "--link"]])
def test_wrong_usage_prints_no_flags(tree, options):
    assert tree.run("profrt", "flags", *options, status=2).stdout == ""


def test_check_finds_nothing_lacking_in_a_recommended_build(tree):
    tree.run("gcc", "-O2", SPIN, "-o", "spin", *flags(tree, "--lang", "c"))
    found = findings(tree, "spin")
    assert {found[topic][0] for topic in ("runtime", "unwind data", "symbols", "debug info", "build id")} == {"ok"}
    assert "libc.so.6" in found


@pytest.mark.parametrize(
    ("options", "topic", "remedy"),
    [
        ([], "runtime", "profrt record"),
        (["-static"], "runtime", "-lprofrt"),
        (["-s"], "symbols", "strip"),
        (["-g0"], "debug info", "-g"),
        (["-Wl,--build-id=none"], "build id", "--build-id"),
    ],
)
def test_check_gives_the_remedy_for_what_is_lacking(tree, options, topic, remedy):
    verdict, text = findings(tree, tree.build(SPIN, *options, link=False))[topic]
    assert verdict == "warning" and remedy in text


@pytest.mark.parametrize("link", [False, True])
def test_check_notices_code_without_unwind_data(tree, link):
    program = tree.build(SPIN, "-fno-asynchronous-unwind-tables", link=link)
    verdict, text = findings(tree, program)["unwind data"]
    assert verdict == "warning" and "-fasynchronous-unwind-tables" in text


def test_check_sees_the_runtime_in_a_stripped_program(tree):
    assert findings(tree, tree.build(SPIN, "-s"))["runtime"][0] == "ok"


def test_check_speaks_rust_to_a_rust_program(tree):
    tree.run(need("rustc"), "-O", "-Cstrip=symbols", SPIN.with_name("callers.rs"))
    assert 'strip = "none"' in findings(tree, "callers")["symbols"][1]


def test_check_gives_a_command_that_runs(tree):
    tree.build(SPIN, link=False)
    command = re.search("`(profrt record .*?)`", findings(tree, "spin")["runtime"][1])[1]
    assert "the profile is" in tree.run("sh", "-c", command + " 1").stderr


def test_check_asks_for_no_rebuild_of_what_came_with_a_toolchain(tree):
    (tree.folder / "bin").mkdir()
    program = tree.build(SPIN, "-g0", name="bin/tool", link=False)
    assert findings(tree, program)["debug info"][0] == "warning"
    (tree.folder / "lib/rustlib").mkdir(parents=True)
    found = findings(tree, program)
    assert found["debug info"][0] == "note" and "-lprofrt" not in found["runtime"][1]


def test_check_misses_no_symbols_in_a_library_that_exports_every_function(tree):
    (tree.folder / "one.c").write_text("int one(void) { return 1; }")
    library = tree.build(tree.folder / "one.c", "-shared", "-fPIC", "-s", name="libone.so", link=False)
    _, text = findings(tree, tree.build(SPIN, "-Wl,--no-as-needed", library, link=False))["libone.so"]
    assert text.startswith("unwind data, symbols, no debug info\n")


def test_check_names_the_debug_package_of_a_stripped_libc(tree):
    assert "libc6-dbg" in findings(tree, "--debug-dir", ".", tree.build(SPIN))["libc.so.6"][1]


def test_check_names_the_clock_that_the_runtime_then_uses(tree):
    program = tree.build(SPIN)
    verdict, _ = findings(tree, program)["clock"]
    tree.profile(program)
    assert ("perf" if verdict == "ok" else "posix") in tree.report().stdout.lower()


@pytest.mark.parametrize("path", ["absent", SPIN])
def test_check_refuses_what_is_not_a_binary(tree, path):
    assert str(path) in tree.run("profrt", "check", path, status=1).stderr


def test_demangle_changes_symbols_and_no_other_byte(tree):
    text = "at _ZN8workload10copy_inner17h0123456789abcdefE+0x1f\n\n\udcff lp_app_Work_Expr_eval\t_ZN1a1bEi"
    assert tree.run("profrt", "demangle", input=text).stdout == (
        "at workload::copy_inner+0x1f\n\n\udcff Work.Expr.eval\ta::b"
    )
    assert tree.run("profrt", "demangle", "--exact", input="_ZN1a1bEi\n").stdout == "a::b(int)\n"
