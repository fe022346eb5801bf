"""Names as the real compilers of Lean, Rust, OCaml and D make them."""

import re
import shutil

import pytest
import workloads
from support import ROOT, lean_env, need

PROGRAMS = ROOT / "tests/programs/names"
BARE_ADDRESS = re.compile(r"\S+\+0x[0-9a-f]+")


def demangled(tree, symbols, *options):
    return tree.run("profrt", "demangle", *options, input="\n".join(symbols) + "\n").stdout.split("\n")[:-1]


def function_symbols(tree, binary, pattern, *options):
    rows = (line.split() for line in tree.run("nm", "--defined-only", *options, binary).stdout.splitlines())
    return [row[2] for row in rows if len(row) == 3 and row[1] in "TtW" and re.match(pattern, row[2])]


@pytest.mark.parametrize("modules", ["Main Std", pytest.param("Main Lean Std Lake", marks=pytest.mark.long)])
@pytest.mark.slow
def test_every_lean_symbol_demangles_to_the_name_that_lean_prints(tree, modules):
    workloads.lean(tree)
    command = ["lake", "env", "lean", "--run", "Dump.lean", *modules.split()]
    dump = tree.run(*command, env=lean_env(), cwd=workloads.LEAN_PROJECT).stdout
    pairs = [line.split("\t")[:2] for line in dump.split("\n") if line.startswith(("l_", "lp_"))]
    assert len(pairs) > 20_000
    symbols = [symbol for symbol, _ in pairs]

    exact = demangled(tree, symbols, "--exact")
    assert [(pair, name) for pair, name in zip(pairs, exact, strict=True) if name != pair[1]][:5] == []
    noise = re.compile(r"_private\.|\._hyg|\._redArg|\._boxed|\._at_\.")
    assert [name for name in demangled(tree, symbols) if noise.search(name)][:5] == []


def test_the_lean_workload_has_names_and_lines(tree):
    tree.profile(workloads.lean(tree))
    folded = tree.folded()
    assert folded.share_under(BARE_ADDRESS.pattern) < 0.02
    frames = {frame for stack, _ in folded.stacks for frame in stack}
    assert {"Work.αβγ₁", "Work.secret_helper_", "Work.«2fast»", "Work.step''"} <= frames
    assert [frame for frame in frames if frame.startswith(("l_", "lp_"))] == []

    source = (workloads.SOURCES / "lean/Main.lean").read_text().splitlines()
    line = 1 + next(i for i, text in enumerate(source) if text.startswith("def Expr.eval"))
    text = tree.report("--focus", r"^Work\.Expr\.eval$").stdout
    assert f"Main.lean:{line}" in text
    assert re.search(r"\b(?!Main\b)\w+\.lean:\d+", tree.report("--focus", r"^Work\.jsonPhase$").stdout)


def test_the_rust_workload_has_almost_no_bare_leaf_without_debug_packages(tree):
    program = workloads.rust(tree)
    tree.profile(program)
    (tree.folder / "empty").mkdir()
    folded = tree.folded("--debug-dir", "empty")
    assert folded.share(lambda frames: BARE_ADDRESS.fullmatch(frames[-1])) <= 0.01
    assert folded.share_under("^memmove$") > 0 and folded.share_under("^_int_malloc$") == 0

    names = demangled(tree, function_symbols(tree, program, "_ZN|_R"))
    assert "workload::copy_inner" in names
    assert [name for name in names if re.search(r"^_ZN|^_R|\$LT\$|::h[0-9a-f]{16}|\.llvm\.", name)] == []


def test_ocaml_functions_have_their_own_names(tree):
    ocamlopt = need("ocamlopt")
    shutil.copy(PROGRAMS / "primes.ml", tree.folder)
    tree.run(ocamlopt, "-g", "primes.ml", "-o", "primes", "-ccopt", f"-L{tree.prefix}/lib", "-cclib", "-lprofrt")
    tree.profile(tree.folder / "primes")
    assert tree.folded().share_under(r"^Primes\.has_divisor$") > 0.3

    names = demangled(tree, function_symbols(tree, "primes", "caml[A-Z]"))
    assert {"Primes.+!", "Primes.count", "Stdlib.List.length"} <= set(names)
    assert [name for name in names if name.startswith("caml")] == []
    runtime = function_symbols(tree, "primes", r"caml_\w+$")
    assert len(runtime) > 100 and demangled(tree, runtime) == runtime


@pytest.mark.parametrize("compiler", ["gdc", "ldc2"])
def test_d_functions_have_their_own_names(tree, compiler):
    flags = {
        "gdc": ["-o", "primes", "-shared-libphobos", *tree.link_flags],
        "ldc2": ["-of=primes", "-link-defaultlib-shared", f"-L-L{tree.prefix}/lib", "-L-lprofrt"],
    }
    tree.run(need(compiler), "-O1", "-g", PROGRAMS / "primes.d", *flags[compiler])
    tree.profile(tree.folder / "primes")
    assert tree.folded().share_under(r"^primes\.Sieve!\(uint\)\.count$") > 0.5

    # binutils reads most of D's library too, and must agree on each name wherever the two spell things alike.
    library = re.search(r"=> (\S*(?:phobos|druntime)\S*)", tree.run("ldd", "primes").stdout)[1]
    symbols = function_symbols(tree, library, r"_D\d", "--dynamic")
    ours = demangled(tree, symbols, "--exact")
    theirs = tree.run("c++filt", "--format=dlang", input="\n".join(symbols)).stdout.splitlines()
    assert sum(name.startswith("_D") for name in ours) <= len(symbols) / 1000
    spelled_otherwise = re.compile(r"^_D|!|function|delegate|this|typeof|__")
    plain = [(a, b) for a, b in zip(ours, theirs, strict=True) if not spelled_otherwise.search(b)]
    assert len(plain) > 300
    assert [pair for pair in plain if pair[0] != pair[1]][:5] == []
