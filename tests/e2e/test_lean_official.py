"""A stand-in for Lean's official releases, which are built with clang, lld, libc++, static GMP and mimalloc."""

import json

import pytest
from support import CACHE, lean_env, need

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


OBJECTS = """
@[noinline] def keptPairs (count : Nat) : Array (Nat × String) :=
  (Array.range count).map fun i => (i, toString i)

@[noinline] def passingLists (count : Nat) : Nat :=
  (List.range count).foldl (fun total i => total + ((List.range (i % 100)).map (· + i)).length) 0

def main (arguments : List String) : IO Unit := do
  let pairs := keptPairs (100000 + arguments.length)
  IO.println (passingLists pairs.size + pairs.size)
  IO.println pairs.back?
"""


@pytest.mark.slow
@pytest.mark.parametrize("how", ["lake exe", "flags"])
def test_objects_from_an_allocator_that_is_linked_in_show_under_their_definitions(tree, how):
    """The linker sends all of Lean's allocations to mi_malloc."""
    allocator = tree.build("tests/programs/lean/own_pages_as_mimalloc.c", "-c", link=False, name="allocator.o")
    renamed = {"malloc": "mi_malloc", "free": "mi_free", "free_sized": "mi_free"}
    link = [str(allocator), *(f"-Wl,--wrap={old},--defsym=__wrap_{old}={new}" for old, new in renamed.items())]
    if how == "flags":
        link += json.loads(tree.run("profrt", "flags", "--lang", "lean", "--link", "--heap", "--json").stdout)
    (tree.folder / "Main.lean").write_text(OBJECTS)
    (tree.folder / "lakefile.toml").write_text(
        f'name = "app"\nmoreLinkArgs = {json.dumps(link)}\n[[lean_exe]]\nname = "app"\nroot = "Main"\n'
    )
    if how == "flags":
        tree.run("lake", "build", "app", env=lean_env())
        tree.run(".lake/build/bin/app", env={"PROFRT": "heap", "PROFRT_HEAP_BYTES": 8192})
    else:
        tree.run("profrt", "lake", "exe", "--mode", "heap", "app", env={**lean_env(), "PROFRT_HEAP_BYTES": 8192})
    assert tree.folded("--metric", "alloc-bytes").share_under("passingLists") > 0.85
    peak = tree.folded("--metric", "peak-bytes")
    assert peak.share_under("keptPairs") * peak.total > 100_000 * 64
