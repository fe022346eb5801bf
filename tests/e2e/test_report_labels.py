"""profrt-report on a run that has labels and several modes."""

import json
import os
import re
import shutil

import pytest
from support import OWN_NAMES, need

HOSTILE = b'</script>"\x1b[31m\n\xff;x'
SHOWN = '</script>"\\x1b[31m\\x0a\\xff;x'
PATHS = ["all", "all.profrtz"]


@pytest.fixture(scope="module")
def run(module_tree):
    """`all` has every mode. `slow` has only CPU samples, three times b's work, and a hostile label."""
    tree = module_tree
    program = tree.build("tests/programs/report/tenants.c", "-lprofrt-heap")

    def record(folder, modes, *arguments):
        output = tree.profile(program, *arguments, env={"PROFRT": modes, "PROFRT_OUT": folder, "PROFRT_HEAP_BYTES": 1})
        return dict(zip(["a", "b", None], map(int, output.stdout.split()), strict=True))

    tree.truth = record("all", "cpu,wall,heap", 1)
    tree.slow_truth = record("slow", "cpu", 3, os.fsdecode(HOSTILE))
    tree.report("all", "-o", "all.profrtz", *OWN_NAMES)
    return tree


def report(tree, *arguments):
    return json.loads(tree.report("--format", "json", *OWN_NAMES, *arguments).stdout)


def by_tenant(tree, *arguments, column="total"):
    rows = report(tree, "--by", "label:tenant", "--focus", "^serve$", *arguments)["by_label"]
    return {row["value"]: row[column] for row in rows}


def about(nanoseconds):
    return pytest.approx(nanoseconds, abs=25e6)


@pytest.mark.parametrize("path", PATHS)
def test_the_first_mode_is_the_default_and_each_label_has_its_time(run, path):
    assert by_tenant(run, path) == about(run.truth)
    whole = report(run, path, "--by", "label:tenant")
    assert whole["metric"] == "cpu"
    assert sum(row["total"] for row in whole["by_label"]) == whole["total"] == whole["trust"]["total"]


@pytest.mark.parametrize("path", PATHS)
def test_the_same_file_has_waits_and_the_heap(run, path):
    assert by_tenant(run, path, "--metric", "live-bytes") == {"a": 1000, "b": 2000, None: 4000}
    assert by_tenant(run, path, "--metric", "alloc-count") == {"a": 1, "b": 2, None: 4}
    wall = report(run, path, "--metric", "wall")
    assert wall["trust"]["waiting"] > 45e6
    assert wall["total"] - wall["trust"]["waiting"] - wall["trust"]["ready"] == report(run, path)["total"]


@pytest.mark.parametrize("path", PATHS)
def test_a_label_filters_samples(run, path):
    kept = report(run, path, "--label", "tenant=b", "--label", "thread=mine")
    assert kept["total"] == about(run.truth["b"])
    assert all(kept["labels"][sample["labels"]] == {"tenant": "b", "thread": "mine"} for sample in kept["samples"])
    assert "Did you mean: tenant=a" in run.report(path, "--label", "tenant=c", *OWN_NAMES, status=1).stderr


def test_the_text_has_a_row_for_time_without_the_key(run):
    text = run.report("all", "--by", "label:tenant", "--focus", "^serve$", *OWN_NAMES).stdout
    assert re.search(r"Label tenant\n.*%  b\n.*%  a\n.*%  \(no tenant\)\n$", text)
    assert "Did you mean: tenant" in run.report("all", "--by", "label:tennant", *OWN_NAMES).stderr


def test_labels_survive_merging_and_comparing(run):
    merged = by_tenant(run, "all.profrtz", "slow")
    assert merged == pytest.approx({key: run.truth[key] + run.slow_truth[key] for key in run.truth}, abs=50e6)
    assert by_tenant(run, "slow", "--diff", "all.profrtz", column="base_total") == about(run.truth)
    text = run.report("slow", "--diff", "all", "--by", "label:tenant", *OWN_NAMES).stdout
    assert re.search(r"Label tenant\n *\+\d+ ms .*  b\n", text)


def test_a_hostile_label_stays_text(run):
    run.report("slow", "-o", "slow.profrtz", *OWN_NAMES)
    raw = os.fsdecode(HOSTILE)
    assert report(run, "slow.profrtz", "--by", f"label:{raw}")["by_label"][0]["value"] == SHOWN
    text = run.report("slow.profrtz", "--by", f"label:{raw}", "--label", f"{raw}={SHOWN}").stdout
    assert f"Label {SHOWN}\n" in text and "\x1b" not in text
    assert '</script>"' not in run.report("slow.profrtz", "--format", "html", "--label", f"{raw}={raw}").stdout


@pytest.mark.parametrize("path", PATHS)
def test_pprof_gets_labels_and_addresses_that_lead_to_the_code(run, path):
    def pprof(*options):
        env = {"HOME": run.folder, "GOTOOLCHAIN": "local"}
        return run.run(need("go"), "tool", "pprof", *options, "out.pb.gz", env=env).stdout

    run.report(path, "-o", "out.pb.gz", *OWN_NAMES)
    raw = pprof("-raw")
    assert "label:thread:[mine]" in raw and "tenant:[b]" in raw
    build_id = re.search(r"Build ID: (\w+)", run.run(need("readelf"), "-n", "tenants").stdout)[1]
    mapping = re.search(rf"Mappings\n(\d+): (\w+)/(\w+)/(\w+) \S+/tenants {build_id} ", raw)
    offset, start, size = re.search(
        r"LOAD +(\w+) (\w+) \w+ \w+ (\w+) R E", run.run(need("readelf"), "-lW", "tenants").stdout
    ).groups()
    assert [int(number, 16) for number in mapping.groups()[1:]] == [
        int(start, 16),
        int(start, 16) + int(size, 16),
        int(offset, 16),
    ]
    addresses = re.findall(rf"(0x\w+) M={mapping[1]} serve ", raw)
    assert set(run.run(need("addr2line"), "-f", "-e", "tenants", *addresses).stdout.splitlines()[::2]) == {"serve"}


def test_what_a_rotation_of_logs_leaves_is_read_once_and_quietly(run, tree):
    (original,) = (run.folder / "all").glob("*.profrt")
    (tree.folder / "out/user-65534").mkdir(parents=True)
    shutil.copy(original, tree.folder / "out/user-65534")
    (tree.folder / "out" / f"{original.name}.1").write_bytes(original.read_bytes()[:2000])
    (tree.folder / "out/emptied.1.profrt").touch()
    (tree.folder / "out/zeroed.1.profrt").write_bytes(bytes(4096))
    found, expected = report(tree, "out"), report(run, "all")
    assert (found["total"], found["warnings"]) == (expected["total"], expected["warnings"])
