"""Building profrt itself: under a distribution's flags, and with the LLVM that a machine has."""

import re
import shutil
from pathlib import Path

import pytest
from portability import ORDERS, assert_needs_only_glibc_2_17, assert_orders_profile
from support import ROOT, need
from toolchains import write_files


@pytest.fixture(scope="module")
def packaged_lib(module_tree):
    """The runtime's libraries, built as a distribution would build them."""
    lines = (ROOT / "tests/programs/build/packaging.flags").read_text().splitlines()
    flags = " ".join(line for line in lines if not line.startswith("#"))
    env = {"CC": need("gcc"), "CXX": need("g++"), "CFLAGS": flags, "CXXFLAGS": flags, "ASMFLAGS": flags}
    options = ["-DCMAKE_BUILD_TYPE=None", "-DPROFRT_BUILD_TOOLS=OFF", "-DPROFRT_WERROR=ON"]
    if shutil.which("ccache"):
        options.append("-DCMAKE_CXX_COMPILER_LAUNCHER=ccache")
    module_tree.run("cmake", "-S", ROOT, "-B", "build", *options, env=env)
    module_tree.run("cmake", "--build", "build", "--parallel", "2")
    module_tree.run("cmake", "--install", "build", "--prefix", "prefix")
    return module_tree.folder / "prefix/lib"


@pytest.mark.slow
def test_a_packaged_runtime_needs_only_glibc_2_17(tree, packaged_lib):
    assert_needs_only_glibc_2_17(tree, packaged_lib)


@pytest.mark.slow
def test_a_packaged_runtime_profiles_a_program_that_links_it(tree, packaged_lib):
    tree.profile(tree.build(ORDERS, "-L", packaged_lib, "-lprofrt", link=False))
    assert_orders_profile(tree.folded())


@pytest.mark.slow
def test_a_packaged_runtime_profiles_a_program_that_preloads_it(tree, packaged_lib):
    tree.profile(tree.build(ORDERS, link=False), env={"LD_PRELOAD": packaged_lib / "libprofrt-preload.so"})
    assert_orders_profile(tree.folded())


def configure_with_llvm(tree, *options, **run_options):
    """Configures a program that links LLVM as profrt-report does."""
    lines = f"""cmake_minimum_required(VERSION 3.20)
        project(app CXX)
        include("{ROOT}/symbolize/llvm.cmake")
        add_executable(app app.cpp)
        target_link_libraries(app profrt_llvm)"""
    source = """#include <llvm/Demangle/Demangle.h>
        int main() { return llvm::demangle("_Z1fv") != "f()"; }"""
    write_files(tree.folder, {"CMakeLists.txt": lines, "app.cpp": source})
    return tree.run("cmake", "-B", "build", "-DCMAKE_CXX_STANDARD=20", *options, **run_options)


def chosen_llvm_config(result):
    return Path(re.search(r"Using LLVM \S+: (.*)", result.stdout)[1])


def mock_llvm_config(path, version, *, has_headers=True):
    headers = path.with_name(f"include-{version}")
    script = f"""#!/bin/sh
        case $1 in --version) echo {version} ;; --includedir) echo {headers} ;; *) echo -lmock ;; esac"""
    write_files(path.parent, {path.name: script})
    path.chmod(0o755)
    if has_headers:
        write_files(headers, {"llvm/DebugInfo/Symbolize/Symbolize.h": ""})
    return path


def test_the_newest_llvm_with_headers_is_chosen_whatever_its_version(tree):
    folder = tree.folder / "bin"
    mock_llvm_config(folder / "llvm-config", "98.1.0")
    newest = mock_llvm_config(folder / "llvm-config-100", "100.1.0")
    mock_llvm_config(folder / "llvm-config-101", "101.1.0", has_headers=False)
    mock_llvm_config(folder / "llvm-config-99", "99.1.0")
    result = configure_with_llvm(tree, env={"PATH": f"{folder}:{tree.environment()['PATH']}"})
    assert chosen_llvm_config(result) == newest


def test_an_llvm_in_the_prefix_path_comes_before_a_newer_one_of_the_system(tree):
    config = mock_llvm_config(tree.folder / "own/bin/llvm-config", "14.0.0")
    assert chosen_llvm_config(configure_with_llvm(tree, f"-DCMAKE_PREFIX_PATH={tree.folder}/own")) == config


def test_an_llvm_that_is_too_old_is_an_error_that_names_the_ways_out(tree):
    config = mock_llvm_config(tree.folder / "llvm-config", "13.0.1")
    error = " ".join(configure_with_llvm(tree, f"-DPROFRT_LLVM_CONFIG={config}", status=1).stderr.split())
    assert "LLVM 14 or later" in error and "PROFRT_LLVM_CONFIG" in error and "PROFRT_BUILD_TOOLS=OFF" in error


def test_an_llvm_with_no_static_archives_is_linked_as_a_shared_library(tree):
    """llvm-config looks for its files beside itself, so a copy in a tree without archives is like Arch's."""
    real = chosen_llvm_config(configure_with_llvm(tree)).resolve()
    own = tree.folder / "llvm"
    (own / "bin").mkdir(parents=True)
    (own / "lib").mkdir()
    shutil.copy(real, own / "bin/llvm-config")
    (own / "include").symlink_to(tree.run(real, "--includedir").stdout.strip())
    for library in Path(tree.run(real, "--libdir").stdout.strip()).glob("libLLVM*.so*"):
        (own / "lib" / library.name).symlink_to(library)

    configure_with_llvm(tree, f"-DPROFRT_LLVM_CONFIG={own}/bin/llvm-config")
    tree.run("cmake", "--build", "build")
    assert "[libLLVM" in tree.run("readelf", "--dynamic", "build/app").stdout
    tree.run("build/app")
