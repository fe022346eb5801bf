"""Picking the runtime for another CPU or C library: in the commands, CMake, pkg-config and the packages."""

import os
import platform
import re
import shutil
from pathlib import Path

import pytest
from support import CACHE, ROOT, Tree, need
from toolchains import write_files

BUSY = "tests/programs/names/busy.c"
ARM = "aarch64-linux-gnu"
MUSL = "x86_64-linux-musl"
COMPILERS = {ARM: "aarch64-linux-gnu-gcc", MUSL: "musl-gcc"}
ARM_ROOT = "/usr/aarch64-linux-gnu"
RUST_ARM = "aarch64-unknown-linux-gnu"

CRATE = {
    "Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/main.rs": "fn main() {}",
}
# It has a build script, which is for this machine whatever the target is.
BUSY_CRATE = {
    "build.rs": "fn main() {}",
    "src/main.rs": """
        extern "C" { fn clock() -> i64; }
        #[inline(never)]
        fn busy() {
            while unsafe { clock() } < 500_000 {
                for turn in 0..2_000_000u64 { std::hint::black_box(turn); }
            }
        }
        fn main() { profrt::region("inside", busy); }""",
}


@pytest.fixture
def bare(prefix, tmp_path):
    """An installation with no other target's runtime."""
    tree = Tree(tmp_path / "bare", tmp_path)
    shutil.copytree(prefix / "lib", tree.prefix / "lib", ignore=shutil.ignore_patterns("*-linux-*"))
    (tree.prefix / "bin").mkdir()
    for name in ("profrt", "cargo-profrt"):
        shutil.copy(prefix / "bin" / name, tree.prefix / "bin")
    return tree


def flags(tree, *options, **more):
    return tree.run("profrt", "flags", "--lang", "c", *options, **more)


def build_for(tree, target, *more, linked=True):
    link = flags(tree, "--target", target).stdout.split() if linked else []
    return tree.build(BUSY, *more, *link, compiler=COMPILERS[target], link=False)


def check(tree, *arguments):
    return tree.run("profrt", "check", *arguments).stdout


def test_this_machine_s_own_target_changes_nothing(tree):
    assert flags(tree, "--target", f"{platform.machine()}-unknown-linux-gnu").stdout == flags(tree).stdout


def test_a_missing_runtime_comes_with_how_to_build_it(bare):
    result = flags(bare, "--target", "x86_64-alpine-linux-musl", status=1)
    assert result.stdout == "" and f"-DPROFRT_TARGETS={MUSL}" in result.stderr and "musl-tools" in result.stderr


@pytest.mark.parametrize("triple", ["aarch64-apple-darwin", "aarch64-unknown-linux-musl", ""])
def test_a_target_that_has_no_runtime_comes_with_those_that_do(tree, triple):
    assert f"{ARM} and {MUSL}" in flags(tree, "--target", triple, status=1).stderr


@pytest.mark.parametrize("how", ["option", "variable", "file"])
def test_cargo_profrt_says_how_to_build_a_missing_runtime(bare, how):
    triple = "x86_64-unknown-linux-musl"
    write_files(bare.folder, CRATE)
    if how == "file":
        write_files(bare.folder, {".cargo/config.toml": f'build.target = "{triple}"'})
    options = ["--target", triple] if how == "option" else []
    env = {"CARGO_BUILD_TARGET": triple} if how == "variable" else {}
    assert f"-DPROFRT_TARGETS={MUSL}" in bare.run(need("cargo"), "profrt", "run", *options, env=env, status=101).stderr


CMAKE_PROJECT = f"""
    cmake_minimum_required(VERSION 3.20)
    project(app C)
    find_package(profrt REQUIRED)
    add_executable(app "{ROOT / BUSY}")
    profrt_enable(app PRESET exact)
"""


def configure(tree, *options, **more):
    write_files(tree.folder, {"CMakeLists.txt": CMAKE_PROJECT})
    return tree.run("cmake", "-B", "build", f"-Dprofrt_DIR={tree.prefix}/lib/cmake/profrt", *options, **more)


def test_cmake_says_how_to_build_a_missing_runtime(bare):
    assert f"-DPROFRT_TARGETS={MUSL}" in configure(bare, f"-DPROFRT_TARGET={MUSL}", status=1).stderr


@pytest.mark.ports
@pytest.mark.parametrize("target", COMPILERS)
def test_cmake_links_the_runtime_of_the_compiler_s_target(tree, target):
    configure(tree, f"-DCMAKE_C_COMPILER={need(COMPILERS[target])}")
    assert f"-L{tree.prefix}/lib/{target} " in tree.run("cmake", "--build", "build", "--verbose").stdout
    assert "runtime: linked" in check(tree, "build/app")


@pytest.mark.ports
@pytest.mark.parametrize("target", COMPILERS)
def test_pkg_config_has_a_file_for_each_target(tree, target):
    env = {"PKG_CONFIG_LIBDIR": tree.prefix / "lib" / target / "pkgconfig"}
    words = tree.run(need("pkg-config"), "--cflags", "--libs", "profrt", env=env).stdout.split()
    assert "runtime: linked" in check(tree, tree.build(BUSY, *words, compiler=COMPILERS[target], link=False))


@pytest.mark.ports
@pytest.mark.parametrize(
    ("target", "compiler"), [(ARM, [COMPILERS[ARM]]), (ARM, ["clang", f"--target={ARM}"]), (MUSL, ["musl-gcc"])]
)
def test_the_target_s_compiler_takes_every_preset_s_flags(tree, target, compiler):
    # Each preset includes the one before it.
    words = flags(tree, "--target", target, "--preset", "exact", "--heap").stdout.split()
    tree.run(need(compiler[0]), *compiler[1:], "-Werror", "-O2", ROOT / BUSY, "-o", "app", *words)
    text = check(tree, "./app")
    assert "runtime: linked" in text and "-fasynchronous" not in text


@pytest.mark.ports
def test_check_gives_an_aarch64_program_its_own_advice(tree):
    program = build_for(tree, ARM, linked=False)
    text = check(tree, program)
    assert f"--target {ARM}" in text and "This machine" not in text and "unwind data: present" in text
    text = check(tree, "--sysroot", ARM_ROOT, program)
    assert "not found" not in text and "libc.so.6: " in text and "libc6-dbg" in text


@pytest.mark.ports
def test_check_follows_musl_s_loader(tree):
    text = check(tree, build_for(tree, MUSL, linked=False))
    assert f"--target {MUSL}" in text and "ld-musl-x86_64.so.1: " in text
    assert "not found" not in text and "glibc" not in text and "-fasynchronous" not in text


@pytest.mark.ports
def test_check_blames_a_static_musl_program_only_for_its_own_code(tree):
    for options in ([], ["-s"]):
        text = check(tree, build_for(tree, MUSL, "-static", *options, linked=False))
        assert f"--target {MUSL}" in text and "-fasynchronous" not in text
    bare_code = ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]
    assert "-fasynchronous" in check(tree, build_for(tree, MUSL, "-static", *bare_code, linked=False))


@pytest.mark.ports
def test_record_preloads_musl_s_runtime_into_a_musl_program(tree):
    tree.run("profrt", "record", "--", build_for(tree, MUSL, linked=False))
    assert tree.folded().share_under("^busy$") > 0


@pytest.mark.ports
def test_compare_gives_each_side_its_own_runtime(tree):
    musl = build_for(tree, MUSL, linked=False).rename(tree.folder / "with-musl")
    assert "busy" in tree.run("profrt", "compare", "--runs", 2, "--", musl, "--vs", tree.build(BUSY, link=False)).stdout


@pytest.mark.ports
def test_children_are_profiled_whichever_c_library_they_use(tree):
    (tree.folder / "parent.c").write_text('#include <stdlib.h>\nint main(void) { return system("./with-musl") != 0; }')
    parent = tree.build(tree.folder / "parent.c", compiler="musl-gcc", link=False)
    build_for(tree, MUSL, linked=False).rename(tree.folder / "with-musl")
    # From glibc to musl, to glibc's shell, and to musl again.
    tree.run("profrt", "record", "--", "env", parent)
    assert tree.folded().share_under("^busy$") > 0.5


@pytest.mark.ports
def test_with_no_runtime_for_musl_a_child_that_uses_it_runs_unprofiled(prefix, tmp_path):
    tree = Tree(tmp_path / "with space", tmp_path)
    shutil.copytree(prefix, tree.prefix, symlinks=True, ignore=shutil.ignore_patterns("*-linux-*", "$PLATFORM"))
    tree.run("profrt", "record", "--", "env", build_for(tree, MUSL, linked=False))
    assert [file.name.split(".")[0] for file in (tree.folder / "profrt-out").glob("*.profrt")] == ["env"]


@pytest.mark.ports
@pytest.mark.parametrize("target", COMPILERS)
def test_another_target_gets_headers_that_lie_apart_from_this_machine_s(tree, target):
    """Once the package is installed, the tree's own folder of headers also holds glibc's."""
    env = {"PKG_CONFIG_LIBDIR": tree.prefix / "lib" / target / "pkgconfig"}
    configure(tree, f"-DCMAKE_C_COMPILER={need(COMPILERS[target])}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    for text in (
        flags(tree, "--target", target).stdout,
        tree.run("pkg-config", "--cflags", "profrt", env=env).stdout,
        (tree.folder / "build/compile_commands.json").read_text(),
    ):
        (folder,) = (Path(name).resolve() for name in re.findall(r"(?:-I|-isystem )(\S+)", text))
        assert folder == (tree.prefix / "lib" / target / "include").resolve() and (folder / "profrt.h").exists()


@pytest.mark.ports
def test_fexecve_works_under_an_emulator_that_lacks_execveat(tree):
    source = """#include <fcntl.h>
        #include <unistd.h>
        int main(int n, char** words) { fexecve(open("/bin/echo", O_RDONLY), words, words + n); return 1; }"""
    (tree.folder / "app.c").write_text(source)
    link = flags(tree, "--target", ARM).stdout.split()
    program = tree.build(tree.folder / "app.c", *link, compiler=COMPILERS[ARM], link=False)
    assert tree.run(need("qemu-aarch64"), "-L", ARM_ROOT, program, "ran").stdout == "ran\n"


@pytest.mark.ports
def test_cargo_profrt_and_the_crate_work_on_aarch64(tree):
    toolchain = CACHE / "rust-aarch64/bin"
    if not toolchain.exists():
        pytest.skip("Rust for aarch64 is not installed")
    manifest = CRATE["Cargo.toml"] + f'[dependencies]\nprofrt.path = "{tree.prefix}/share/profrt/rust"\n'
    configuration = f"""[target.{RUST_ARM}]
        linker = "{need(COMPILERS[ARM])}"
        runner = ["{need("qemu-aarch64")}", "-L", "{ARM_ROOT}"]"""
    write_files(tree.folder, {**BUSY_CRATE, "Cargo.toml": manifest, ".cargo/config.toml": configuration})
    env = {"PATH": f"{os.environ['PATH']}:{toolchain}", "RUSTC": toolchain / "rustc"}
    cargo = [toolchain / "cargo", "profrt", "run", "--offline", "--target", RUST_ARM]
    tree.run(*cargo, "--preset", "perf", "--no-report", env=env)
    assert tree.folded("--sysroot", ARM_ROOT, "--region", "inside").share_under("^app::busy$") > 0
    # With no runtime, the crate's calls do nothing.
    tree.run(toolchain / "cargo", "run", "--offline", "--target", RUST_ARM, env=env)


@pytest.mark.ports
def test_the_packages_carry_the_other_runtimes(tree):
    project = f"""
        cmake_minimum_required(VERSION 3.20)
        project(profrt VERSION 1.0 DESCRIPTION "The installed runtimes" LANGUAGES C)
        install(DIRECTORY "{tree.prefix}/lib" DESTINATION .)
        include("{ROOT}/integrations/cmake/packaging.cmake")
    """
    write_files(tree.folder, {"CMakeLists.txt": project})
    tree.run("cmake", "-B", "build")
    tree.run("cpack", cwd=tree.folder / "build")
    deb = "build/profrt_1.0_amd64.deb"
    assert tree.run("dpkg-deb", "--field", deb, "Depends").stdout.startswith("libc6 (")
    for listing in (["dpkg-deb", "--contents", deb], ["tar", "-tf", "build/profrt-1.0-linux-x86_64.tar.gz"]):
        files = tree.run(*listing).stdout
        assert all(f"lib/{target}/libprofrt-preload.so" in files for target in COMPILERS)

    tree.run("cmake", "-B", "cross", f"-DCMAKE_C_COMPILER={need(COMPILERS[ARM])}")
    settings = (tree.folder / "cross/CPackConfig.cmake").read_text()
    assert '"profrt-1.0-linux-aarch64"' in settings and '"arm64"' in settings
