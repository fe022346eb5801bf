"""`cargo profrt` and the crate, with the real cargo."""

import os
import shutil

import pytest
from support import ROOT, Tree, need
from toolchains import git_url, snapshot, write_files

HOT = """
#[inline(never)]
pub fn NAME() -> u64 {
    let mut sum = 0;
    for i in 0..200_000u64 * 1500 { sum ^= std::hint::black_box(i); }
    sum
}
"""


def hot(name):
    return HOT.replace("NAME", name)


def package(name, more=""):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{more}\n'


@pytest.fixture
def cargo(tree):
    return lambda *words, **options: tree.run(need("cargo"), *words, **options)


@pytest.fixture
def app(tree, cargo):
    """What `cargo init` makes, with a program that echoes its arguments and exits with their number."""
    cargo("init", "--vcs", "none", "--name", "app")
    main = """fn main() {
        busy();
        let arguments: Vec<_> = std::env::args().skip(1).collect();
        println!("{arguments:?} flags:{}{}", cfg!(first) as u8, cfg!(second) as u8);
        std::process::exit(arguments.len() as i32);
    }"""
    write_files(tree.folder, {"src/main.rs": "#![allow(unexpected_cfgs)]" + hot("busy") + main})


def test_one_command_reports_on_an_unedited_project(tree, cargo, app):
    manifest = (tree.folder / "Cargo.toml").read_text()
    assert "app::busy" in cargo("profrt", "run").stdout
    assert tree.folded().whole_share() >= 0.98
    assert (tree.folder / "Cargo.toml").read_text() == manifest


def test_arguments_and_the_exit_status_pass_through(cargo, app):
    output = cargo("profrt", "run", "-q", "--bin", "app", "--", "--release", "a b", "--help", status=3).stdout
    assert '["--release", "a b", "--help"]' in output and "app::busy" in output


def test_the_release_build_stays_fresh_and_a_second_run_builds_nothing(tree, cargo, app):
    cargo("build", "--release")
    before = snapshot(tree.folder / "target/release")
    cargo("profrt", "run", "--release", "--no-report")
    assert snapshot(tree.folder / "target/release") == before
    assert "Compiling" not in cargo("build", "--release").stderr
    assert "Compiling" not in cargo("profrt", "run", "--no-report").stderr


def test_another_preset_or_a_new_runtime_rebuilds(tree, app):
    copy = Tree(shutil.copytree(tree.prefix, tree.folder / "my tools", symlinks=True), tree.folder)

    def compiles(*options):
        return "Compiling" in copy.run("cargo", "profrt", "run", "--no-report", *options).stderr

    assert compiles("--preset", "minimal")
    assert compiles()
    assert not compiles()
    os.utime(copy.prefix / "lib/libprofrt_impl.a")
    assert compiles()


def test_the_users_flags_and_wrapper_are_kept(tree, cargo, app):
    write_files(
        tree.folder,
        {
            ".cargo/config.toml": '[build]\nrustflags = ["--cfg", "first"]\n',
            "wrapper": '#!/bin/sh\nexec "$@" --cfg second\n',
        },
    )
    (tree.folder / "wrapper").chmod(0o755)
    assert "flags:11" in cargo("profrt", "run", env={"RUSTC_WRAPPER": tree.folder / "wrapper"}).stdout
    assert "flags:01" in cargo("profrt", "run", env={"RUSTFLAGS": "--cfg second"}).stdout


def test_a_static_build_is_profiled(cargo, app):
    assert "app::busy" in cargo("profrt", "run", env={"RUSTFLAGS": "-Ctarget-feature=+crt-static"}).stdout


def test_a_stripped_workspace_has_names_and_its_build_script_is_left_out(tree, cargo):
    profiles = "[profile.release]\nstrip = true\nlto = true\n[profile.release.package.tool]\nstrip = true\n"
    write_files(
        tree.folder,
        {
            "Cargo.toml": f'[workspace]\nmembers = ["engine", "tool", "macros"]\nresolver = "2"\n{profiles}',
            "engine/Cargo.toml": package("engine"),
            "engine/src/lib.rs": hot("work") + "#[inline(always)] pub fn inlined() -> u64 { work() + 1 }",
            "macros/Cargo.toml": package("macros", "[lib]\nproc-macro = true"),
            "macros/src/lib.rs": "use proc_macro::*; #[proc_macro] pub fn same(t: TokenStream) -> TokenStream { t }",
            "tool/Cargo.toml": package("tool", '[dependencies]\nengine.path = "../engine"\nmacros.path = "../macros"'),
            "tool/build.rs": "fn main() {}",
            "tool/src/main.rs": 'fn main() { println!("{}", macros::same!(engine::inlined())); }',
        },
    )
    cargo("profrt", "run", "-p", "tool", "-o", "../out", cwd=tree.folder / "engine")
    assert [path.name.split(".")[0] for path in (tree.folder / "out").iterdir()] == ["tool"]
    assert tree.folded("out").share(lambda frames: {"engine::inlined", "engine::work"} <= set(frames)) > 0.4


def test_failing_tests_are_reported_on_and_keep_their_status(tree, cargo):
    write_files(
        tree.folder,
        {
            "Cargo.toml": package("app"),
            "src/lib.rs": hot("unit") + "#[test] fn passes() { unit(); }",
            "tests/outer.rs": hot("integration") + "#[test] fn fails() { integration(); panic!(); }",
        },
    )
    cargo("profrt", "test", status=101)
    folded = tree.folded()
    assert folded.share_under("^app::unit") > 0.1 and folded.share_under("^outer::integration") > 0.1


def test_bench_shows_iterations_only(tree, cargo):
    source = f"""#![feature(test)] extern crate test; {hot("set_up")}
        #[inline(never)] fn measured() -> u64 {{ (0..5000).fold(0, |sum, i| sum ^ test::black_box(i)) }}
        #[bench] fn sum(bencher: &mut test::Bencher) {{ set_up(); bencher.iter(measured); }}"""
    write_files(tree.folder, {"Cargo.toml": package("app"), "src/lib.rs": "", "benches/sums.rs": source})
    output = cargo("profrt", "bench", env={"RUSTC_BOOTSTRAP": 1}).stdout
    assert "sums::measured" in output and "set_up" not in output
    assert tree.folded().share_under("set_up") > 0


def test_a_benchmark_with_no_harness_is_reported_whole(tree, cargo):
    manifest = package("app", '[[bench]]\nname = "own"\nharness = false')
    source = hot("timed") + "fn main() { timed(); }"
    write_files(tree.folder, {"Cargo.toml": manifest, "src/lib.rs": "", "benches/own.rs": source})
    result = cargo("profrt", "bench")
    assert "own::timed" in result.stdout and "whole run" in result.stderr


def test_a_failed_build_reports_on_no_earlier_run(tree, cargo, app):
    cargo("profrt", "run", "--no-report")
    write_files(tree.folder, {"src/main.rs": "not rust"})
    assert cargo("profrt", "run", status=101).stdout == ""


def test_the_crate_from_a_git_url_works_linked_preloaded_and_alone(tree, cargo):
    main = """fn main() {
        profrt::region("outer", || { let _inner = profrt::Region::enter("in ner"); inside() });
        outside();
        profrt::pause();
        paused();
        profrt::resume();
        println!("linked:{}", profrt::is_linked());
    }"""
    bodies = "".join(
        hot(name).replace("200_000", str(200_000 + i)) for i, name in enumerate(["inside", "outside", "paused"])
    )
    manifest = package("app", f'[dependencies]\nprofrt = {{ git = "{git_url(tree)}" }}')
    write_files(tree.folder, {"Cargo.toml": manifest, "src/main.rs": bodies + main})
    # Keeps the clone out of the user's own cache.
    env = {"CARGO_HOME": tree.folder / "cargo-home"}

    assert "linked:false" in cargo("run", "--release", env={**env, "PROFRT": "1"}).stdout
    for command in (["cargo", "profrt", "run"], ["profrt", "record", "--", "target/release/app"]):
        assert "linked:true" in tree.run(*command, env=env).stdout
        assert tree.folded("--region", "in ner").share_under("app::inside") > 0.9
        assert tree.folded().share_under("app::outside") > 0.2
        assert tree.folded().share_under("app::paused") < 0.02


def test_the_crates_own_tests_pass(tree, cargo):
    crate = shutil.copytree(tree.prefix / "share/profrt/rust", tree.folder / "crate")
    assert "... ok" in cargo("test", cwd=crate).stdout


def test_the_example_has_the_regions_that_it_suggests(tree, cargo):
    cargo("profrt", "run", "--manifest-path", ROOT / "examples/rust/Cargo.toml", "--target-dir", "target")
    assert tree.folded("--region", "sieve").share_under("primes::count_by_sieve") > 0.8
