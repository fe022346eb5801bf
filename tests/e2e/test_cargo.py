"""`cargo profrt` and the crate, with the real cargo."""

import json
import os
import shutil

import pytest
from support import ROOT, Tree, need
from toolchains import git_url, snapshot, write_files

HOT = """
#[inline(never)]
pub fn NAME() -> u64 {
    let mut sum = 0;
    for i in 0..200_000u64 * if cfg!(debug_assertions) { 50 } else { 500 } { sum ^= std::hint::black_box(i); }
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


# It echoes its arguments and exits with their number.
APP = {
    "Cargo.toml": package("app"),
    "src/main.rs": "#![allow(unexpected_cfgs)]"
    + hot("busy")
    + """fn main() {
        if std::env::var_os("IDLE").is_none() { busy(); }
        let arguments: Vec<_> = std::env::args().skip(1).collect();
        println!("{arguments:?} flags:{}{}{}", cfg!(first) as u8, cfg!(second) as u8, cfg!(third) as u8);
        std::process::exit(arguments.len() as i32);
    }""",
}


@pytest.fixture
def app(tree):
    write_files(tree.folder, APP)


@pytest.fixture(scope="module")
def built(module_tree):
    """The app, after `cargo build --release`."""
    write_files(module_tree.folder, APP)
    module_tree.run(need("cargo"), "build", "--release")
    return module_tree


def quick_run(tree, *options, env=None, **settings):
    return tree.run(need("cargo"), "profrt", "run", "--no-report", *options, env={"IDLE": 1, **(env or {})}, **settings)


def write_scripts(folder, scripts):
    write_files(folder, {name: f"#!/bin/sh\n{line}\n" for name, line in scripts.items()})
    for name in scripts:
        (folder / name).chmod(0o755)


def test_one_command_reports_on_an_unedited_project(built):
    assert "app::busy" in built.run("cargo", "profrt", "run").stdout
    assert built.folded().whole_share() >= 0.98
    assert (built.folder / "Cargo.toml").read_text() == APP["Cargo.toml"]


def test_arguments_and_the_exit_status_pass_through(built):
    output = built.run("cargo", "profrt", "run", "-q", "--bin", "app", "--", "-r", "a b", "--help", status=3).stdout
    assert '["-r", "a b", "--help"]' in output and "app::busy" in output


@pytest.mark.parametrize(
    "line",
    [
        "-qr in.txt -o out.txt --mode fast -r",
        "-rqpapp --bin=app -- -o -- -r",
        "--release -j -1 --color never --bin app - --help --profile x -- y",
    ],
)
def test_a_line_means_what_it_does_to_cargo_run(built, line):
    plain = built.run("cargo", "run", *line.split(), env={"IDLE": 1}, status=None)
    assert "flags:" in plain.stdout
    result = quick_run(built, *line.split(), env={"CARGO_TERM_COLOR": "always"}, status=plain.returncode)
    assert result.stdout == plain.stdout and "the profile is profrt-out/" in result.stderr


def test_our_options_can_stand_among_cargos(built):
    result = quick_run(built, "-p", "app", "-qo", "elsewhere", "--bin", "app", "--mode=wall", "in.txt", status=1)
    assert '["in.txt"]' in result.stdout and "the profile is elsewhere/" in result.stderr


def test_the_release_build_stays_fresh_and_a_second_run_builds_nothing(built):
    before = snapshot(built.folder / "target/release")
    quick_run(built, "--release")
    assert before and snapshot(built.folder / "target/release") == before
    assert "Fresh app" in built.run("cargo", "build", "--release", "-v").stderr
    assert "Fresh app" in quick_run(built, "-v").stderr


def test_a_runner_applies_and_its_time_and_cargos_are_not_the_programs(built):
    burn = (
        "python3 -c 'import os, sys, time\nwhile time.process_time() < 0.3: pass\nos.execv(sys.argv[1], sys.argv[1:])'"
    )
    write_scripts(built.folder, {"runner": f'exec {burn} "$@" added'})
    runner = "target.'cfg(unix)'.runner='./runner'"
    assert '["added"]' in built.run("cargo", "profrt", "run", "--no-report", "--config", runner, status=1).stdout
    assert json.loads(built.report("--format", "json").stdout)["trust"]["unsampled"] < 150_000_000


def test_another_preset_or_a_new_runtime_rebuilds(tree, app):
    copy = Tree(shutil.copytree(tree.prefix, tree.folder / "my tools", symlinks=True), tree.folder)

    def compiles(*options):
        return "Compiling" in quick_run(copy, *options).stderr

    assert compiles("--preset", "minimal")
    assert compiles()
    assert not compiles()
    os.utime(copy.prefix / "lib/libprofrt_impl.a")
    assert compiles()
    assert compiles("--mode", "heap")


def test_the_users_flags_and_wrappers_are_kept(tree, app):
    write_scripts(tree.folder, {"tools/outer": 'exec "$@" --cfg second', "tools/inner": 'exec "$@" --cfg third'})
    settings = 'rustflags = ["--cfg", "first"]\nrustc-wrapper = "tools/outer"\nrustc-workspace-wrapper = "tools/inner"'
    write_files(tree.folder, {".cargo/config.toml": f"[build]\n{settings}\n"})
    assert "flags:111" in quick_run(tree, cwd=tree.folder / "src").stdout
    assert "flags:001" in quick_run(tree, env={"RUSTFLAGS": "--cfg third", "RUSTC_WRAPPER": ""}).stdout


@pytest.mark.parametrize(
    ("options", "env", "wanted"),
    [
        ([], {}, "from-file"),
        ([], {"CARGO_BUILD_RUSTC_WRAPPER": "../from-variable"}, "from-variable"),
        (["--config", "build.rustc-wrapper='../from-option'"], {"CARGO_BUILD_RUSTC_WRAPPER": "absent"}, "from-option"),
        (["--config=../a # /b/more.toml"], {}, "from-other-file"),
        (["--config", "build.rustc-wrapper='absent'"], {"RUSTC_WRAPPER": "../from-variable"}, "from-variable"),
    ],
)
def test_the_wrapper_is_the_one_that_cargo_would_choose(tree, app, options, env, wanted):
    # Each lets cargo's questions through, and fails in place of a build.
    line = 'case "$*" in *--emit*) echo "${0##*/} ran" >&2; exit 1;; esac; exec "$@"'
    write_scripts(
        tree.folder, dict.fromkeys(["from-file", "from-variable", "from-option", "a # /from-other-file"], line)
    )
    files = {".cargo/config.toml": "./from-file", "a # /b/more.toml": "./from-other-file"}
    write_files(tree.folder, {name: f'build.rustc-wrapper = "{path}"' for name, path in files.items()})
    for command in (["run"], ["profrt", "run"]):
        result = tree.run(need("cargo"), *command, *options, env=env, cwd=tree.folder / "src", status=101)
        assert f"{wanted} ran" in result.stderr


def test_build_scripts_are_asked_for_debug_info_unless_the_preset_has_none(tree):
    script = 'fn main() { panic!("DEBUG={} OPT_LEVEL={}", env("DEBUG"), env("OPT_LEVEL")); }'
    overrides = '[profile.release.package."*"]\ndebug = false\nopt-level = 2'
    files = {
        "app/Cargo.toml": package("app", f'[dependencies]\nnative.path = "../native"\n{overrides}'),
        "app/src/main.rs": "fn main() {}",
        "native/Cargo.toml": package("native"),
        "native/src/lib.rs": "",
        "native/src/main.rs": "fn main() {}",
        "native/build.rs": script + "fn env(name: &str) -> String { std::env::var(name).unwrap() }",
    }
    write_files(tree.folder, files)
    assert "DEBUG=true OPT_LEVEL=3" in quick_run(tree, cwd=tree.folder / "native", status=101).stderr
    assert "DEBUG=true OPT_LEVEL=2" in quick_run(tree, cwd=tree.folder / "app", status=101).stderr
    assert "DEBUG=false" in quick_run(tree, "--preset", "minimal", cwd=tree.folder / "native", status=101).stderr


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
    assert [path.name.split(".")[0] for path in (tree.folder / "out").glob("*.profrt")] == ["tool"]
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
    assert "app::busy" in cargo("profrt", "run").stdout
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
        folded = tree.folded()
        assert folded.share_under("app::outside") > 0.2 and folded.share_under("app::paused") < 0.1


def test_the_crates_own_tests_pass(tree, cargo):
    crate = shutil.copytree(tree.prefix / "share/profrt/rust", tree.folder / "crate")
    assert "... ok" in cargo("test", cwd=crate).stdout


def test_the_example_has_the_regions_that_it_suggests(tree, cargo):
    cargo("profrt", "run", "--manifest-path", ROOT / "examples/rust/Cargo.toml", "--target-dir", "target")
    assert tree.folded("--region", "sieve").share_under("primes::count_by_sieve") > 0.8
