"""`profrt record` on programs as they are shipped: stripped, with hand-written assembly, and with JIT compilers."""

import re
from collections import Counter

from support import NAMELESS, ROOT, lean_env, need

PROGRAMS = ROOT / "tests/programs/unwind"


def record(tree, *command, stripped=r"\[jit\]", env=None):
    """Nearly all the time has names, but for that in the modules that `stripped` matches, which ship without them."""
    tree.run("profrt", "record", "--", *command, env=env)
    folded = tree.folded("--full")
    assert folded.whole_share() >= 0.97, [frames[:3] for frames, _ in folded.stacks if "incomplete" in frames[0]]
    nameless = Counter()
    for frames, weight in folded.stacks:
        if NAMELESS.search(frames[-1]) and not re.match(stripped, frames[-1]):
            nameless[frames[-1]] += weight
    assert nameless.total() <= 0.02 * folded.total, nameless.most_common(5)
    return folded


def assert_generated_code_is_under(folded, *entries):
    """Reaching a root is not enough: a wrong guess could get there by passing over the frames between."""

    def is_generated(frames):
        return any(frame.startswith("[jit]") for frame in frames)

    def has_entry(frames):
        first = next(index for index, frame in enumerate(frames) if frame.startswith("[jit]"))
        return any(entry in frame for frame in frames[:first] for entry in entries)

    assert folded.share(is_generated) > 0.1
    assert folded.weight(lambda frames: is_generated(frames) and has_entry(frames)) > 0.95 * folded.weight(is_generated)


def test_lean_checking_a_file(tree):
    folded = record(tree, "lean", ROOT / "tests/workloads/lean/Main.lean", stripped="libleanshared", env=lean_env())
    assert folded.nameless_share() < 0.15
    assert folded.share_under(r"Lean\.Elab") > 0.2


def test_rustc(tree):
    command = [need("rustc"), "--edition=2021", "--emit=obj", ROOT / "tests/workloads/workload.rs"]
    # A distribution strips its compiler; rustup's has its symbols.
    folded = record(
        tree, *command, stripped="librustc_driver|libLLVM|libstd" if command[0].startswith("/usr/bin") else "$"
    )
    assert folded.share_under("rustc_") > 0.3


def test_python_with_extension_modules(tree):
    folded = record(
        tree, need("/usr/bin/python3"), PROGRAMS / "extensions.py", stripped=r"python|lib(crypto|lzma|sqlite|ffi)|_"
    )
    # Python's start and exit take about a tenth of so short a run, and more on a busy machine.
    assert folded.share_under("^_PyEval_EvalFrameDefault$") > 0.7
    assert folded.share_under("PKCS5_PBKDF2_HMAC") > 0.02
    assert folded.share_under("^ffi_call$") > 0.02


def test_openssls_assembly(tree):
    command = [need("openssl"), "speed", "-elapsed", "-seconds", "1", "-bytes", "4096", "sha512", "rsa2048"]
    folded = record(tree, *command, stripped="libcrypto|openssl")
    assert folded.share_under("^BN_mod_exp_mont") > 0.2


def test_node(tree):
    folded = record(tree, need("node"), PROGRAMS / "hot.js", stripped=r"\[jit\]|libnode")
    assert_generated_code_is_under(folded, "node::LoadEnvironment")


def test_luajit(tree):
    folded = record(tree, need("luajit"), PROGRAMS / "hot.lua", stripped=r"\[jit\]|(lib)?luajit")
    assert_generated_code_is_under(folded, "lua_pcall")


def test_java(tree):
    tree.run(need("javac"), "-d", ".", PROGRAMS / "Hot.java")
    # At its start the JVM runs cpuid in generated code, which a hypervisor can take many milliseconds over.
    entries = ["JavaCalls::call_helper", "VM_Version::initialize"]
    assert_generated_code_is_under(record(tree, need("java"), "-cp", ".", "Hot"), *entries)
