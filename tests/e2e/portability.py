"""What must hold of profrt, whatever built it."""

import re

import pytest
from support import CACHE, ROOT, need

ORDERS = ROOT / "tests/programs/build/orders.cpp"
FROM_THE_LINKER = {"_GLOBAL_OFFSET_TABLE_", "__ehdr_start", "__dso_handle"}


def symbols(tree, file, *options):
    """nm's letter for each global name."""
    listing = tree.run(need("nm"), "--portability", "--extern-only", *options, file).stdout
    return dict(re.findall(r"^([^ @\n]+)\S* (\w) ", listing, re.MULTILINE))


def assert_needs_only_glibc_2_17(tree, lib):
    """`lib` is the folder of the runtime's libraries."""
    libc = CACHE / "sysroot/x86_64-conda-linux-gnu/sysroot/lib64/libc.so.6"
    if not libc.exists():
        pytest.skip("the glibc 2.17 sysroot is not installed")
    offered = set(symbols(tree, libc, "--dynamic", "--defined-only")) | FROM_THE_LINKER
    versions = set(re.findall(r"Name: (\S+)", tree.run("readelf", "--version-info", libc).stdout))

    for archive in ("libprofrt_impl.a", "libprofrt_heap_impl.a"):
        found = symbols(tree, lib / archive)
        needed = {name for name, letter in found.items() if letter == "U" and not name.startswith("profrt_")}
        assert needed and needed - offered == set(), archive
        # The host would share these with the runtime, though it may have compiled them otherwise.
        assert [name for name in found if re.match(r"_Z(?!n[wa]|d[la])", name)] == [], archive

    for library in ("libprofrt-preload.so", "libprofrt-heap-preload.so", "libprofrt-lean-checker.so"):
        headers = tree.run("readelf", "--dynamic", "--version-info", lib / library).stdout
        assert re.findall(r"\(NEEDED\).*\[(.*)\]", headers) == ["libc.so.6"], library
        needed = set(re.findall(r"Name: (\S+)", headers))
        assert needed and needed - versions == set(), library


def assert_orders_profile(folded):
    """Both threads of orders.cpp have whole stacks, down to the innermost inlined function."""
    assert folded.whole_share() >= 0.95, folded.stacks
    leaves = ["shop::total<10000>", "shop::Order::price", "shop::mix"]

    def share(on_main):
        return folded.share(
            lambda frames: (
                frames[-3:] == leaves
                and "shop::serve;shop::repeat" in ";".join(frames)
                and ("main" in frames) == on_main
            )
        )

    # Each thread uses the same CPU time.
    assert share(on_main=True) > 0.3 and share(on_main=False) > 0.3, folded.stacks
