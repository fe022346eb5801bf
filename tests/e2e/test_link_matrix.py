"""A bare -lprofrt survives every compiler, linker and way of linking."""

import re

import pytest
from matrix import pairwise
from support import CACHE, need
from toolchains import SPIN, assert_spin_profile

LINKERS = ["bfd", "gold", "lld", "mold"]
MODES = {"pie": ["-fPIE", "-pie"], "no-pie": ["-fno-PIE", "-no-pie"], "static": ["-static"]}
VARIANTS = {
    "as-needed": ["-Wl,--as-needed"],
    "gc-sections": ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"],
    "lto": ["-flto"],
    "twice": ["-lprofrt"],
}


def assert_profiles(tree, program):
    tree.profile(program, "40")
    # With no debug files the report is quick, and what it names comes from the program alone.
    assert_spin_profile(tree.folded("--debug-dir", tree.folder))


@pytest.mark.parametrize(
    ("compiler", "linker", "mode", "variant"), pairwise(["gcc", "clang"], LINKERS, MODES, VARIANTS)
)
def test_every_way_of_linking_gives_whole_stacks(tree, compiler, linker, mode, variant):
    need(f"ld.{linker}")
    flags = [f"-fuse-ld={linker}", *MODES[mode], *VARIANTS[variant]]
    if (compiler, linker, variant) == ("gcc", "lld", "lto"):
        flags.append("-ffat-lto-objects")  # lld cannot read GCC's bytecode.
    assert_profiles(tree, tree.build(SPIN, *flags, compiler=compiler))


@pytest.mark.parametrize("linker", ["bfd", "lld", "mold"])
def test_a_static_pie_gives_whole_stacks(tree, linker):
    need(f"ld.{linker}")
    assert_profiles(tree, tree.build(SPIN, f"-fuse-ld={linker}", "-static-pie"))


@pytest.mark.parametrize("flags", [[], ["-Ctarget-feature=+crt-static"], ["-Clto=fat"]], ids=" ".join)
def test_rustc_links_the_runtime(tree, flags):
    source = SPIN.with_name("callers.rs")
    tree.run(need("rustc"), "-O", source, *flags, *tree.link_flags)
    tree.profile("./callers")
    folded = tree.folded()
    assert folded.whole_share() >= 0.95
    assert folded.share_under(r"^callers::\w+_twin") > 0.7


def test_the_runtime_links_against_glibc_2_17_with_no_default_library(tree):
    """Lean's official toolchain links like this: its own clang and lld, old libc stubs, and no C++ library."""
    sysroot = CACHE / "sysroot/x86_64-conda-linux-gnu/sysroot"
    if not sysroot.exists():
        pytest.skip("the glibc 2.17 sysroot is not installed")
    need("ld.lld")
    # The sysroot has no compiler, so the start files of a C program come from this machine's.
    crt_folder = tree.run("gcc", "-print-file-name=crtbeginS.o").stdout.rsplit("/", 1)[0]
    toolchain = [f"--sysroot={sysroot}", "-fuse-ld=lld", "-B", crt_folder, "-nodefaultlibs"]
    libraries = ["-lpthread", "-ldl", "-lrt", "-lc"]
    tree.run(need("clang"), "-O2", *toolchain, SPIN, "-o", "spin", *tree.link_flags, *libraries)

    dynamic = tree.run("readelf", "--wide", "--dynamic", "--dyn-syms", "spin").stdout
    assert max(int(minor) for minor in re.findall(r"@GLIBC_2\.(\d+)", dynamic)) <= 17
    assert not re.search(r"libstdc\+\+|libc\+\+|libgcc|libunwind", dynamic)
    assert_profiles(tree, "./spin")


@pytest.mark.parametrize("flags", [[], ["-static"]], ids=["dynamic", "static"])
def test_a_change_of_user_reaches_every_thread_with_the_static_library(tree, flags):
    tree.run(
        tree.build(
            "tests/programs/hosts/change_user.c", *flags, "-L", tree.prefix / "lib", "-l:libprofrt.a", link=False
        )
    )
