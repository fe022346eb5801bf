"""The targets in tests/fuzz, under ASan and UBSan: short seeded runs, and with --long, random ones of FUZZ_SECONDS."""

import functools
import os
import platform
import re
import shutil

import pytest
from matrix import long
from support import ROOT, need

FLAGS = ["-std=c++20", "-O1", "-gline-tables-only", "-fsanitize=fuzzer,address,undefined"]
FLAGS += ["-fno-sanitize-recover=all", "-D_GLIBCXX_ASSERTIONS", "-I", ROOT]
CPU = platform.machine()
FLAGS += ["-I", ROOT / "runtime/arch" / CPU, "-I", ROOT / "runtime/unwind" / CPU]
MACHINE_CODE = [f"runtime/unwind/{CPU}/{part}.cpp" for part in ("call_site", "inference", "stack_effects")]
MACHINE_CODE += [f"runtime/arch/{CPU}/instruction.cpp", "runtime/os/memory.cpp"]


@pytest.fixture(scope="module", params=[0, long(int(os.environ.get("FUZZ_SECONDS", 60)))], ids=["seeded", "random"])
def fuzz(request, module_tree):
    """Runs a target on the seeds in the folder `corpus`, and returns how many edges it covered."""
    seconds = request.param

    @functools.cache
    def compiled(source):
        file = module_tree.folder / f"{source.parent.name}-{source.stem}.o"
        module_tree.run(need("clang++"), *FLAGS, "-c", source, "-o", file)
        return file

    def run(tree, target, sources, runs, *libraries):
        objects = [compiled(ROOT / source) for source in [f"tests/fuzz/{target}.cpp", *sources]]
        tree.run(need("clang++"), *FLAGS, *objects, *libraries, "-o", target)
        length = [f"-max_total_time={seconds}"] if seconds else ["-seed=1", f"-runs={runs}"]
        log = tree.run(f"./{target}", *length, "-timeout=60", "corpus", timeout=600 + seconds).stderr
        return int(re.search(r"DONE +cov: (\d+)", log)[1])

    return run


def seed_from_section(tree, section):
    """Makes a corpus of one section of each file of odd frames."""
    (tree.folder / "corpus").mkdir()
    for source in ("shapes.c", "odd_shapes.S"):
        library = tree.build(f"tests/unit/runtime/code/{source}", "-shared", "-fPIC", compiler="gcc", link=False)
        tree.run(need("objcopy"), "-O", "binary", "-j", section, library, f"corpus/{source}")


@pytest.mark.slow
def test_no_file_harms_the_reader(tree, fuzz):
    shutil.copytree(ROOT / "tests/profiles", tree.folder / "corpus", ignore=shutil.ignore_patterns("*.md"))
    assert fuzz(tree, "reader", (ROOT / "report/read/recording").rglob("*.cpp"), 10_000, "-lfmt") > 1000


@pytest.mark.slow
def test_no_unwind_table_harms_its_decoder(tree, fuzz):
    seed_from_section(tree, ".eh_frame")
    parts = ["dwarf/cfi", "dwarf/eh_frame", "dwarf/expression", "rule_lookup"]
    sources = [*(f"runtime/unwind/{part}.cpp" for part in parts), *MACHINE_CODE]
    assert fuzz(tree, "unwind_tables", [*sources, "runtime/os/elf_image.cpp"], 30_000) > 300


def test_no_machine_code_harms_the_inference(tree, fuzz):
    seed_from_section(tree, ".text")
    assert fuzz(tree, "machine_code", MACHINE_CODE, 10_000) > 300
