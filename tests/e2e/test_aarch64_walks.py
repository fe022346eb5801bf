"""On aarch64, under QEMU, the walk is right at every instruction, and takes fewer instructions than libunwind's."""

import os
from collections import Counter, namedtuple

import pytest
from aarch64 import CLANG, DEBIAN, TRIPLE, CrossTree
from support import ROOT

pytestmark = pytest.mark.ports

Tally = namedtuple("Tally", "right incomplete wrong reusing")
LIBRARY = ["-shared", "-fPIC", "-fno-builtin"]
# Debian 12's `clang` is 14, whose tables are true only at calls.
COMPILERS = {"gcc": [f"{TRIPLE}-gcc"], "clang": ["clang", *CLANG], "clang-19": ["clang-19", *CLANG]}
FRAME_POINTERS = pytest.mark.parametrize("frame_pointers", ["-fomit-frame-pointer", "-fno-omit-frame-pointer"])
PROTECTION = pytest.mark.parametrize("protection", ["none", "standard"])


@pytest.fixture
def cross(prefix, tmp_path):
    return CrossTree(prefix, tmp_path)


def build_library(cross, source, compiler, *flags):
    command, *own_flags = COMPILERS[compiler]
    return cross.build(source, *LIBRARY, *own_flags, *flags, compiler=command, name="library.so", link=False)


def step(cross, *arguments, **options):
    output = cross.emulate(os.environ["PROFRT_AARCH64_STEP"], *arguments, **options).stdout
    return Tally(*map(int, output.split()[:4])), output


def assert_all_right(cross, *arguments, **options):
    tally, output = step(cross, *arguments, **options)
    assert (tally.incomplete, tally.wrong) == (0, 0) and tally.reusing > tally.right / 4 > 250, output


@PROTECTION
@FRAME_POINTERS
@pytest.mark.parametrize("compiler", COMPILERS)
def test_every_instruction_of_c_has_its_true_callers(cross, compiler, frame_pointers, protection):
    flags = [frame_pointers, f"-mbranch-protection={protection}"]
    library = build_library(cross, "tests/unit/runtime/code/shapes.c", compiler, *flags)
    assert_all_right(cross, "shapes", library)
    assert_all_right(cross, "signals", library)


@PROTECTION
@pytest.mark.parametrize("frame_pointers", ["no", "yes"])
def test_every_instruction_of_rust_has_its_true_callers(cross, frame_pointers, protection, monkeypatch):
    # rustc has branch protection only as an unstable option.
    monkeypatch.setenv("RUSTC_BOOTSTRAP", "1")
    flags = ["--crate-type=cdylib", f"-Cforce-frame-pointers={frame_pointers}"]
    flags += ["-Zbranch-protection=bti,pac-ret"] * (protection == "standard")
    assert_all_right(cross, "exercise", cross.rustc(ROOT / "tests/programs/aarch64/exercise.rs", "library.so", *flags))


@FRAME_POINTERS
@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_so_has_every_instruction_of_a_function_whose_frame_holds_sve_vectors(cross, compiler, frame_pointers):
    library = build_library(cross, "tests/programs/aarch64/vectors.c", compiler, frame_pointers, "-march=armv8.2-a+sve")
    assert_all_right(cross, "exercise", library)


@pytest.mark.parametrize("page_size", [4096, 16_384, 65_536])
def test_so_has_every_instruction_of_libc_libstdcxx_and_the_loader(cross, page_size):
    assert_all_right(cross, "libraries", "libc.so.6", qemu=["-p", page_size])


def test_so_has_a_veneer_that_a_linker_puts_between_distant_functions(cross):
    for compiler in ("gcc", "clang-19"):
        library = build_library(
            cross, "tests/programs/aarch64/far_call.c", compiler, "-Wl,--section-start=.far=0x10000000"
        )
        assert_all_right(cross, "exercise", library)


@pytest.mark.parametrize("library", ["libc.so.6", "libstdc++.so.6", "gcc", "clang-19"])
def test_with_a_library_s_tables_hidden_nearly_every_walk_is_right(cross, library):
    if library in COMPILERS:
        work = [
            "shapes",
            build_library(cross, "tests/unit/runtime/code/shapes.c", library, "-mbranch-protection=standard"),
        ]
    else:
        work = ["libraries", library]
    tally, output = step(cross, *work, "hidden")
    assert tally.right > 0.99 * sum(tally[:3]) and tally.wrong < 0.001 * tally.right, output


@pytest.mark.parametrize(("depth", "changing"), [(20, 3), (122, 3), (54, 54)])
@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_a_walk_takes_fewer_instructions_than_libunwind_s(cross, compiler, depth, changing):
    """Run it with -s to see the figures. gcc finds a frame from sp, and clang from x29."""
    command, *flags = COMPILERS[compiler]
    libraries = DEBIAN / "usr/lib" / TRIPLE
    flags += [libraries / "libunwind.so.8", "-Wl,--allow-shlib-undefined"]
    program = cross.build("tests/programs/aarch64/counted_walks.c", *flags, compiler=command)
    # With one instruction in each block, the log has a line for each that runs, which ends in its function's name.
    log = ["-singlestep", "-d", "exec,nochain", "-D", "log"]
    frames = int(cross.emulate(program, depth, changing, qemu=log).stdout)
    counts, marker = Counter(), None
    with open(cross.folder / "log") as lines:
        for line in lines:
            if line.endswith((" count_profrt\n", " count_libunwind\n", " stop_counting\n")):
                marker = line.split()[-1]
            counts[marker] += 1
    (cross.folder / "log").unlink()
    ours, theirs = counts["count_profrt"] / frames, counts["count_libunwind"] / frames
    print(f"\n{compiler}, {frames // 10} frames, {changing} changing: {ours:.1f} against {theirs:.1f} a frame")
    assert 0 < ours < theirs
