"""--bench with the real harnesses. In each program, iterations run under `routine` and setup does not."""

import json
import shutil

import pytest
from criterion import criterion_options
from support import ROOT, need

PROGRAMS = ROOT / "tests/programs/report"


def check_iterations(tree, benchmarks):
    def in_routine(frames):
        return any(frame.split("::")[-1] == "routine" for frame in frames)

    everything, kept = tree.folded(), tree.folded("--bench")
    purity, recall = kept.share(in_routine), kept.weight(in_routine) / everything.weight(in_routine)
    print(f"iterations are {everything.share(in_routine):.1%} of the run, {purity:.1%} of --bench; {recall:.1%} kept")
    assert everything.share(in_routine) < 0.97
    assert purity >= 0.97
    assert recall >= 0.95
    assert {frames[0] for frames, _ in kept.stacks} == benchmarks
    regions = json.loads(tree.report("--bench", "--format", "json").stdout)["regions"]
    assert {region["name"] for region in regions} == benchmarks
    one = min(benchmarks)
    assert {frames[0] for frames, _ in tree.folded("--bench", "--region", one).stacks} == {one}


def profile_libtest(tree, *flags):
    # #[bench] is unstable; this lets any toolchain build it.
    command = [need("rustc"), "--test", "-O", "--edition=2021", *flags, PROGRAMS / "libtest.rs", *tree.link_flags]
    tree.run(*command, env={"RUSTC_BOOTSTRAP": 1})
    tree.profile("./libtest", "--bench")


@pytest.mark.parametrize(
    ("debug", "path"), [("limited", "libtest::"), pytest.param("line-tables-only", "", marks=pytest.mark.slow)]
)
def test_libtest(tree, debug, path):
    profile_libtest(tree, f"-Cdebuginfo={debug}")
    check_iterations(tree, {f"{path}first", f"{path}second"})


@pytest.mark.slow
def test_libtest_without_debug_information_says_which_flag_is_missing(tree):
    profile_libtest(tree, "-Cstrip=debuginfo")
    assert 'debug = "limited"' in tree.report("--bench", status=1).stderr


@pytest.mark.slow
def test_criterion(tree):
    options = criterion_options("target")
    for file in ["criterion.rs", "work.rs"]:
        shutil.copy(PROGRAMS / file, tree.folder)
    (tree.folder / "Cargo.toml").write_text(
        'package = { name = "cases", version = "0.0.0", edition = "2021" }\n'
        'bin = [{ name = "cases", path = "criterion.rs" }]\n'
        'dependencies = { criterion = { version = "*", default-features = false } }\n'
        # Building the harness's own code unoptimized takes a fraction of the time.
        'profile.release = { debug = "limited", package."*".opt-level = 0 }\n'
    )
    tree.run(need("cargo"), "rustc", "--release", "--offline", *options, "--", *tree.link_flags)
    tree.profile(options[1] / "release/cases", "--bench", "--profile-time", 1, env={"CRITERION_HOME": tree.folder})
    check_iterations(tree, {"plain", "batched", "one at a time", "by reference"})


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_google_benchmark(tree, compiler):
    tree.profile(tree.build(PROGRAMS / "google.cpp", "-lbenchmark", compiler=compiler))
    check_iterations(tree, {"BM_ranged/100000", "BM_ranged/200000", "BM_paused"})


def test_google_benchmark_without_the_header_says_what_to_add(tree):
    tree.profile(tree.build(PROGRAMS / "google.cpp", "-lbenchmark", "-DPROFRT_GOOGLE_BENCHMARK_H"))
    assert "#include <profrt/google_benchmark.h>" in tree.report("--bench", status=1).stderr
