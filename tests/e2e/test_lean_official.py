"""A stand-in for Lean's official releases, which are built with clang, lld, libc++, static GMP and mimalloc."""

import pytest
from support import CACHE, need

LIBCXX = CACHE / "libcxx"
LEANS_THREADS = {"entry": "main", "pooled": "task worker", "dedicated": "dedicated task"}
PLAIN_THREADS = {"by_function", "by_async", "by_packaged_task", "by_bind"}


@pytest.mark.parametrize(("linked", "flags"), [(True, ["-O3", "-g0"]), (False, ["-O0"])], ids=["linked", "preloaded"])
def test_each_thread_starts_at_its_own_function_and_has_its_job_for_a_name(tree, linked, flags):
    need("ld.lld")
    if not (LIBCXX / "lib/libc++.a").exists():
        pytest.skip("libc++ is not installed")
    libcxx = ["-nostdinc++", "-isystem", LIBCXX / "include/c++/v1", "-nostdlib++"]
    libraries = [LIBCXX / "lib/libc++.a", LIBCXX / "lib/libc++abi.a", "-l:libgmp.a", "-lmimalloc", "-fuse-ld=lld"]
    source = "tests/programs/lean/official_runtime.cpp"
    program = tree.build(source, *flags, *libcxx, *libraries, compiler="clang++", link=linked)
    tree.profile(*([] if linked else ["profrt", "record", "--"]), program)

    folded = tree.folded()
    assert folded.whole_share() > 0.98
    roots = {frames[0] for frames, _ in folded.stacks if any(frame.endswith("work") for frame in frames)}
    assert roots == {"main", *LEANS_THREADS, *PLAIN_THREADS}
    assert all(frames.count("main") <= 1 for frames, _ in folded.stacks)
    for function, thread in LEANS_THREADS.items():
        assert f" {thread} " in tree.report("--by", "thread", "--focus", f"^{function}$").stdout
