"""Every integration offers wall-clock and heap profiles."""

import shlex
import shutil

import pytest
from matrix import long
from support import ROOT, lean_env, need
from toolchains import ALLOCATES, SPIN, crate_user_manifest, write_files

EVERY_ALLOCATION = {"PROFRT_HEAP_BYTES": "1"}


def bytes_under(tree, function, metric="alloc-bytes"):
    return tree.folded("--metric", metric).weight(lambda frames: function in frames)


def test_record_in_wall_mode_counts_sleep(tree):
    tree.run("profrt", "record", "--mode", "wall", "--", "sleep", "0.5")
    assert tree.folded().total > 400_000


def test_record_in_heap_mode_needs_no_relinking(tree):
    program = tree.build(write_files(tree.folder, {"app.c": ALLOCATES}) / "app.c", link=False)
    tree.run("profrt", "record", "--mode", "heap", "--", program, env=EVERY_ALLOCATION)
    assert bytes_under(tree, "main") == 3_000_000


def test_record_in_two_modes_gives_both_metrics_of_one_run(tree):
    program = tree.build(write_files(tree.folder, {"app.c": ALLOCATES}) / "app.c", link=False)
    spin = tree.build(SPIN, link=False)
    command = ["sh", "-c", '"$0" && "$1" 50', program, spin]
    tree.run("profrt", "record", "--mode", "cpu,heap", "--", *command, env=EVERY_ALLOCATION)
    assert (
        tree.folded("--process", "app", "--metric", "alloc-bytes").weight(lambda frames: "main" in frames) == 3_000_000
    )
    assert tree.folded().share_under("hot_leaf") > 0.5


def test_flags_can_link_the_allocator_hooks(tree):
    write_files(tree.folder, {"app.c": ALLOCATES})
    tree.run("gcc", "app.c", "-o", "app", *shlex.split(tree.run("profrt", "flags", "--lang", "c", "--heap").stdout))
    tree.run("./app", env={"PROFRT": "heap", **EVERY_ALLOCATION})
    assert bytes_under(tree, "main") == 3_000_000


@pytest.mark.parametrize(
    "source",
    ["find_package(profrt REQUIRED)", long(f'add_subdirectory("{ROOT}" profrt)')],
    ids=["installed", "in-tree"],
)
def test_cmake_can_link_the_allocator_hooks(tree, source):
    start = "cmake_minimum_required(VERSION 3.20)\nproject(app C)"
    lists = f"{start}\n{source}\nadd_executable(app app.c)\nprofrt_enable(app HEAP)"
    write_files(tree.folder, {"app.c": ALLOCATES, "CMakeLists.txt": lists})
    tree.run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={tree.prefix}")
    tree.run("cmake", "--build", "build", "--target", "app", "--parallel", "2")
    tree.run("build/app", env={"PROFRT": "heap", **EVERY_ALLOCATION})
    assert bytes_under(tree, "main") == 3_000_000


@pytest.mark.parametrize("flags", ["", "--cfg system"], ids=["arena", "malloc"])
def test_the_crates_allocator_counts_each_block_once(tree, flags):
    need("cargo")
    manifest = crate_user_manifest(tree)
    write_files(tree.folder, {"Cargo.toml": manifest, "src/main.rs": SPIN.with_name("allocators.rs").read_text()})
    tree.run("cargo", "profrt", "run", "--mode", "heap", env={"RUSTFLAGS": flags, **EVERY_ALLOCATION})
    assert [bytes_under(tree, name) for name in ("app::keeps", "app::frees")] == [4_000_000, 8_000_000]
    assert [bytes_under(tree, name, "live-bytes") for name in ("app::keeps", "app::frees")] == [4_000_000, 0]


def test_cargo_links_the_allocator_hooks_when_heap_is_among_the_modes(tree):
    main = "fn main() { std::hint::black_box(vec![1u8; 3_000_000]); }"
    write_files(tree.folder, {"Cargo.toml": crate_user_manifest(tree), "src/main.rs": main})
    tree.run(need("cargo"), "profrt", "run", "--no-report", "--mode", "cpu,heap", env=EVERY_ALLOCATION)
    assert bytes_under(tree, "app::main") == 3_000_000


@pytest.mark.slow
def test_lake_exe_gives_a_heap_profile(tree):
    for part in ("examples/lean", "integrations/lean"):
        shutil.copytree(ROOT / part, tree.folder / part, ignore=shutil.ignore_patterns(".lake"))
    command = ["profrt", "lake", "exe", "--mode", "heap", "-o", tree.folder / "profrt-out", "queens"]
    tree.run(*command, env=lean_env(), cwd=tree.folder / "examples/lean")
    assert tree.folded("--metric", "alloc-bytes").share_under("Queens.solutions") > 0.8
