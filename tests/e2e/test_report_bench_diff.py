"""--bench --diff compares the cost of one iteration, though each harness runs for a fixed time."""

import json
import re

import pytest
from criterion import criterion_options
from support import need
from toolchains import write_files

TIMED_LOOP = "tests/programs/report/timed_loop.cpp"


def ratios(tree, base="profrt-out", *options):
    result = tree.report("--bench", "--diff", base, "--format", "json", *options)
    profile = json.loads(result.stdout)
    # A busy machine's scheduler can put the loop's few system calls in step with the tick.
    assert [warning for warning in profile["warnings"] if "in step with" not in warning] == []
    found = {each["name"]: each["per_iteration"] / each["base_per_iteration"] for each in profile["benchmarks"]}
    return found, profile


def about(value):
    return pytest.approx(value, rel=0.1)


def record_both(tree, *flags, base_options=()):
    """For each benchmark, what one iteration cost before and after by the program's own measure."""

    def record(work):
        printed = tree.profile(tree.build(TIMED_LOOP, f"-DWORK={work}", *flags)).stderr
        return {name: int(ns) for name, ns in re.findall(r"truth: (.*) = (\d+)", printed)}

    before = record(1)
    tree.report("-o", "before.profrtz", *base_options)
    after = record(2)
    assert len(before) == 3
    return {name: (about(before[name]), about(after[name])) for name in before}


def costs(tree, base):
    return {
        each["name"]: (each["base_per_iteration"], each["per_iteration"])
        for each in ratios(tree, base)[1]["benchmarks"]
    }


def test_google_benchmark(tree):
    truth = record_both(tree, "-DGOOGLE", "-lbenchmark")
    assert costs(tree, "profrt-out") == costs(tree, "before.profrtz") == truth
    assert [region["name"] for region in json.loads(tree.report("--format", "json").stdout)["regions"]] == ["bench:"]


def test_regions_count_their_entries_or_what_the_program_declares(tree):
    truth = record_both(tree, base_options=["--bench"])
    assert costs(tree, "profrt-out") == costs(tree, "before.profrtz") == truth

    found, alone = ratios(tree, "profrt-out", "--region", "in batches")
    assert found == {"in batches": pytest.approx(alone["total"] / alone["base"]["total"])}
    text = tree.report("--bench", "--diff", "profrt-out").stdout
    assert re.search(r"^ *\+\d+ us +\+\d+\.\d% +\d+ us +\S+ [mu]s +one at a time$", text, re.MULTILINE), text
    assert "no time range" in tree.report("--bench", "--diff", "profrt-out", "--from", "1ms", status=1).stderr


# Elapsed time, as both Rust harnesses measure that.
WAIT = """
#[inline(never)]
fn wait(microseconds: u64) {
    let start = std::time::Instant::now();
    while start.elapsed().as_micros() < microseconds.into() {}
}
"""


def bench_twice(tree, manifest, source, *options, env):
    """What the harness printed in each run. The edit doubles WORK and moves every line."""
    outputs = []
    for work in [1, 2]:
        files = {"Cargo.toml": manifest, "benches/cases.rs": "\n" * work + source.replace("WORK", str(work)) + WAIT}
        write_files(tree.folder, files)
        outputs.append(tree.run(need("cargo"), "profrt", "bench", "--offline", "--no-report", *options, env=env).stdout)
    return outputs


def test_libtest(tree):
    source = """#![feature(test)]
        extern crate test;
        mod inner { #[bench] fn growing(bencher: &mut test::Bencher) { bencher.iter(|| super::wait(200 * WORK)) } }
        #[bench] fn growing(bencher: &mut test::Bencher) { bencher.iter(|| wait(600 * WORK * WORK)) }
    """
    manifest = 'package = { name = "cases", version = "0.0.0", edition = "2021" }\n'
    outputs = bench_twice(tree, manifest, source, env={"RUSTC_BOOTSTRAP": 1})
    before, after = (
        {name: float(ns.replace(",", "")) for name, ns in re.findall(r"test (\S+) +\.\.\. bench: +(\S+)", output)}
        for output in outputs
    )
    assert set(before) == {"growing", "inner::growing"}
    expected = {f"cases::{name}": pytest.approx(after[name] / before[name], rel=0.01) for name in before}
    assert ratios(tree)[0] == expected

    [program] = (path for path in tree.folder.glob("target/profrt/**/deps/cases-*") if not path.suffix)
    printed = tree.profile(program, "--bench", "inner").stdout
    assert "--bench-output" in tree.report("--bench", "--diff", "profrt-out", status=1).stderr
    (tree.folder / "printed.txt").write_text(printed)
    result = tree.report("--bench", "--diff", "profrt-out", "--bench-output", "printed.txt")
    assert re.search(r"for one iteration\n.* cases::inner::growing\n\n", result.stdout)
    assert "cannot compare cases::growing: only one side" in result.stderr
    assert "has no line such as" in tree.report("--bench-output", "Cargo.toml", status=1).stderr

    run = [program, "--bench", "inner"]
    compared = tree.run("profrt", "compare", "--bench", "--runs", 1, "--", *run, "--vs", *run)
    assert re.search(r"for one iteration\n.* cases::inner::growing\n", compared.stdout)


@pytest.mark.slow
def test_criterion(tree):
    source = """
        use criterion::{criterion_group, criterion_main, BenchmarkId, Criterion};
        fn cases(criterion: &mut Criterion) {
            let mut group = criterion.benchmark_group("waits");
            for (name, time) in [("steady", 300), ("growing", 100 * WORK)] {
                group.bench_function(BenchmarkId::new("shared", name), |bencher| bencher.iter(|| wait(time)));
            }
            group.finish();
            criterion.bench_function("alone", |bencher| bencher.iter(|| wait(50 * WORK * WORK)));
        }
        criterion_group!(benches, cases);
        criterion_main!(benches);
    """
    manifest = (
        'package = { name = "cases", version = "0.0.0", edition = "2021" }\n'
        'bench = [{ name = "cases", harness = false }]\n'
        'dependencies = { criterion = { version = "*", default-features = false } }\n'
        'profile.bench.package."*".opt-level = 0\n'
    )
    quick = ["--warm-up-time", 1, "--measurement-time", 1, "--nresamples", 2000, "--sample-size", 10, "--noplot"]
    options, env = criterion_options("bench"), {"CRITERION_HOME": tree.folder / "results"}
    bench_twice(tree, manifest, source, *options, "--", *quick, env=env)

    def criterions_ratio(folder):
        change = json.loads((tree.folder / "results" / folder / "change/estimates.json").read_text())
        return pytest.approx(1 + change["mean"]["point_estimate"], rel=0.01)

    names = ["waits/shared/steady", "waits/shared/growing", "alone"]
    assert ratios(tree)[0] == {name: criterions_ratio(name) for name in names}

    tree.run(
        "cargo", "profrt", "bench", "--offline", "--no-report", *options, "--", "alone", "--profile-time", 1, env=env
    )
    assert "without --profile-time" in tree.report("--bench", "--diff", "profrt-out", status=1).stderr
