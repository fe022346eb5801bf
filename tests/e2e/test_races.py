"""The unit tests of the runtime's concurrent structures, under ThreadSanitizer."""

import platform
import re

import pytest
from support import ROOT, need

UNIT = ROOT / "tests/unit/runtime"
# They need the runtime's hooks, or replace what the sanitizer must see.
LEFT_OUT = re.compile(r"entry\.S|memory_functions|/(api|engines|interpose|link|process)/")


@pytest.mark.slow
def test_the_concurrent_structures_have_no_data_race(tree):
    cpu = platform.machine()
    platforms = [ROOT / "runtime" / folder for folder in (f"arch/{cpu}", f"unwind/{cpu}", "libc/glibc")]
    listed = re.search(r"concurrency_test\s+SOURCES(.*?)LIBRARIES", (UNIT / "CMakeLists.txt").read_text(), re.DOTALL)
    sources = [UNIT / name for name in listed[1].split()]
    sources += [
        path
        for path in ROOT.glob("runtime/**/*")
        if path.suffix in (".cpp", ".S")
        and not LEFT_OUT.search(str(path.relative_to(ROOT)))
        and (len(path.relative_to(ROOT).parts) == 3 or path.parent in platforms or path.parent.name == "dwarf")
    ]
    flags = [
        "-g1",
        "-fsanitize=thread",
        "-Wno-tsan",
        "-ffunction-sections",
        *(f"-I{path}" for path in [ROOT, *platforms]),
    ]
    tree.run(need("g++"), "-std=c++20", *flags, *sources, UNIT.parent / "main.cpp", "-Wl,--gc-sections", "-o", "races")
    # The sanitizer needs more of the address space than some kernels' randomization leaves it.
    result = tree.run(need("setarch"), "-R", tree.folder / "races", env={"TSAN_OPTIONS": "halt_on_error=1"})
    assert "SUCCESS" in result.stdout and "ThreadSanitizer" not in result.stderr
