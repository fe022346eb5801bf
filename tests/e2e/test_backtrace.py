"""profrt_backtrace gives what backtrace(3) gives."""

import pytest

BUILDS = {
    "gcc": ("gcc", []),
    "frame pointers": ("gcc", ["-O0"]),
    "static": ("gcc", ["-static"]),
    "clang and lld": ("clang", ["-fuse-ld=lld"]),
}


@pytest.mark.parametrize("build", BUILDS)
def test_it_equals_libcs_with_profiling_off_and_on(tree, build):
    compiler, flags = BUILDS[build]
    program = tree.build("tests/programs/unwind/backtrace.c", *flags, compiler=compiler)
    for run in (tree.run, tree.profile):
        assert int(run(program, timeout=120).stdout) > 6000
    assert tree.folded().whole_share() >= 0.98
