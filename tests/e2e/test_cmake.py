"""find_package, FetchContent and pkg-config."""

import json
import shlex
import shutil

import pytest
from support import Tree
from toolchains import ALLOCATES, SPIN, assert_spin_profile, git_url, write_files


def configure(tree, lines, *options, **run_options):
    write_files(tree.folder, {"CMakeLists.txt": f"cmake_minimum_required(VERSION 3.20)\nproject(app C)\n{lines}"})
    shutil.copy(SPIN, tree.folder)
    options = [f"-DCMAKE_PREFIX_PATH={tree.prefix}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options]
    return tree.run("cmake", "-B", "build", *options, **run_options)


def assert_builds_and_profiles(tree):
    tree.run("cmake", "--build", "build", "--parallel", "2")
    tree.profile("build/spin")
    assert_spin_profile(tree.folded())


@pytest.mark.parametrize("preset", ["minimal", "recommended", "perf", "exact"])
def test_profrt_enable_applies_what_profrt_flags_prints(tree, preset):
    configure(
        tree, f"find_package(profrt 0.1 REQUIRED)\nadd_executable(spin spin.c)\nprofrt_enable(spin PRESET {preset})"
    )
    assert_builds_and_profiles(tree)
    (entry,) = json.loads((tree.folder / "build/compile_commands.json").read_text())
    printed = json.loads(tree.run("profrt", "flags", "--lang", "c", "--preset", preset, "--compile", "--json").stdout)
    applied = {word for word in shlex.split(entry["command"]) if word.startswith("-")}
    assert applied - {"-isystem", "-o", "-c"} == {word for word in printed if not word.startswith("-I")}


def test_a_library_gets_the_flags_and_the_header_from_a_moved_tree(tree):
    moved = Tree(shutil.copytree(tree.prefix, tree.folder / "my tools", symlinks=True), tree.folder)
    write_files(tree.folder, {"part.c": '#include <profrt.h>\nvoid part(void) { profrt_region_begin("part"); }'})
    lines = """find_package(profrt REQUIRED)
        add_library(part SHARED part.c)
        profrt_enable(part PRESET exact)
        add_executable(spin spin.c)
        target_link_libraries(spin part)
        profrt_enable(spin)"""
    configure(moved, lines)
    assert_builds_and_profiles(moved)
    assert " U profrt_region_begin" in tree.run("nm", "build/libpart.so").stdout


def test_an_unknown_preset_is_an_error_that_lists_the_presets(tree):
    lines = "find_package(profrt REQUIRED)\nadd_executable(spin spin.c)\nprofrt_enable(spin PRESET fast)"
    assert "minimal, recommended, perf, exact" in " ".join(configure(tree, lines, status=1).stderr.split())


@pytest.mark.slow
def test_fetch_content_builds_the_runtime_alone_with_no_other_package(tree):
    lines = f"""include(FetchContent)
        FetchContent_Declare(profrt GIT_REPOSITORY "{git_url(tree)}" GIT_TAG main)
        FetchContent_MakeAvailable(profrt)
        add_executable(spin spin.c)
        profrt_enable(spin PRESET exact)
        add_executable(allocates allocates.c)
        profrt_enable(allocates HEAP)"""
    write_files(tree.folder, {"allocates.c": ALLOCATES})
    absent = ["LLVM", "fmt", "CLI11", "doctest", "nlohmann_json", "ZLIB"]
    configure(tree, lines, *(f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in absent))
    assert_builds_and_profiles(tree)
    assert list((tree.folder / "build").rglob("libprofrt_impl.a")) != []
    assert list((tree.folder / "build").rglob("profrt-report")) == []
    tree.run("build/allocates", env={"PROFRT": "heap", "PROFRT_HEAP_BYTES": 1})
    assert tree.folded().weight(lambda frames: "main" in frames) == 3_000_000


def test_pkg_config_links_the_runtime(tree):
    env = {"PKG_CONFIG_PATH": tree.prefix / "lib/pkgconfig"}
    flags = shlex.split(tree.run("pkg-config", "--cflags", "--libs", "profrt", env=env).stdout)
    tree.run("gcc", "-O2", "-include", "profrt.h", SPIN, "-o", "spin", *flags)
    tree.profile("./spin")
    assert_spin_profile(tree.folded())
