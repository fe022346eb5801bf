"""profrt-report's views and filters, on a program whose times are known."""

import json
import re
import shutil

import pytest
from support import ROOT, need

PHASES = "tests/programs/report/phases.c"
FLAGS = ["-fno-optimize-sibling-calls"]
MS = 1000


@pytest.fixture(scope="module")
def phases(module_tree):
    module_tree.profile(module_tree.build(PHASES, *FLAGS))
    return module_tree


def about(milliseconds):
    return pytest.approx(milliseconds * MS, rel=0.35)


def under(folded, name):
    return folded.weight(lambda frames: name in frames)


def roots(folded):
    return {frames[0] for frames, weight in folded.stacks if weight > 20 * MS} - {"[unsampled]"}


def test_the_text_report_opens_with_how_far_to_trust_it(phases):
    lines = phases.report().stdout.splitlines()
    assert re.match(r"CPU time [\d.]+ m?s in .* elapsed; [\d,]+ samples at \d+ Hz.*, (perf|posix) clock", lines[1])
    assert re.match(r"Whole stacks (99|100)\.\d%; unsampled [\d.]+%; 0 samples dropped", lines[2])
    assert re.search(r"%  phases\.c:\d+ +spin$", lines[5])
    for part in ["work > deep", "helper", "Process", "with its callees"]:
        assert any(part in line for line in lines)


def test_hiding_start_up_frames_loses_no_time(phases):
    short, full = phases.folded(), phases.folded("--full")
    assert short.total == full.total
    assert roots(short) == {"before_main", "main", "help", "exit"}
    assert under(short, "before_main") == about(60)
    assert under(short, "after_main") == about(60)
    assert "_start" in roots(full)


def test_cpp_threads_start_at_the_users_function(tree):
    tree.profile(tree.build("tests/programs/report/threads.cpp", "-O1", *FLAGS))
    for options in [[], ["--debug-dir", tree.folder / "none"]]:
        assert {root.split("::")[-1] for root in roots(tree.folded(*options))} == {"main", "on_thread", "in_task"}
    assert tree.report().stderr == ""


def test_folded_weights_add_up_to_the_json_total(phases):
    total_ns = json.loads(phases.report("--format", "json").stdout)["total"]
    assert abs(phases.folded().total - total_ns / 1000) <= 0.5


def test_mutual_recursion_is_folded_unless_full(phases):
    assert phases.folded().weight(lambda frames: frames[:4] == ["main", "ping", "pong", "spin"]) == about(100)
    assert max(frames.count("pong") for frames, _ in phases.folded("--full").stacks) == 1001


def test_focus_sees_an_inlined_frame(phases):
    folded = phases.folded("--focus", "^parse$")
    assert {frames[0] for frames, _ in folded.stacks} == {"parse"}
    assert folded.total == about(100)


def test_hide_gives_a_functions_time_to_its_caller(phases):
    folded = phases.folded("--hide", "^spin$", "--hide", "^load$")
    assert folded.total == phases.folded().total
    assert under(folded, "spin") == under(folded, "parse") == 0
    assert folded.weight(lambda frames: frames == ["main", "compute"]) == about(100)
    assert "Did you mean: compute" in phases.report("--hide", "compote").stderr


def test_filters_combine(phases):
    assert phases.folded("--region", "work").total == about(200)
    folded = phases.folded("--region", "work", "--ignore", "ping", "--thread", "phases")
    assert folded.total == about(100)
    assert folded.share_under("compute") > 0.9
    assert roots(phases.folded("--thread", "^help")) == {"help"}


def test_one_process_of_a_run_can_be_picked(phases):
    child = json.loads(phases.report("--format", "json").stdout)["processes"][1]
    folded = phases.folded("--process", child["pid"])
    assert under(folded, "in_child") == about(100)
    assert under(folded, "compute") == 0


def test_two_time_ranges_part_the_profile(phases):
    child = json.loads(phases.report("--format", "json").stdout)["processes"][1]
    cut = f"{child['start_ns']}ns"
    early, late = phases.folded("--to", cut), phases.folded("--from", cut)
    assert abs(early.total + late.total - phases.folded().total) <= 1
    assert under(early, "after_main") == under(late, "before_main") == 0


def test_the_terminal_views_name_callers_lines_and_modules(phases):
    assert re.search(r"Called by\n.* load .*\n\n.*Calls\n.* spin ", phases.report("--callers", "^parse$").stdout)
    assert re.search(r"Line\n.*phases\.c:\d+ .*the hot line", phases.report("--lines").stdout)
    assert re.search(r"Module, by self\n.* phases ", phases.report("--by", "module").stdout)
    assert re.search(r"[├└] load .*\n.*→ parse .*\n.*→ spin ", phases.report("--format", "tree").stdout)


def test_a_saved_profile_needs_no_binary_and_keeps_its_filters(tree):
    program = tree.build(PHASES, *FLAGS)
    tree.profile(program)
    views = [[], ["--full"], ["--region", "deep"], ["--thread", "helper"], ["--focus", "parse"], ["--to", "150ms"]]
    before = [tree.folded(*view).stacks for view in views]
    tree.report("-o", "before.profrtz")
    program.unlink()
    shutil.rmtree(tree.folder / "profrt-out")
    assert [tree.folded("before.profrtz", *view).stacks for view in views] == before

    tree.profile(tree.build(PHASES, *FLAGS, "-O1", name="rebuilt"), 500)
    result = tree.report("--diff", "before.profrtz", "--top", 0)
    assert result.stderr == ""
    by_total = result.stdout.split("with its callees")[1]
    assert re.search(r"^ *\+[345]\d\d ms .* compute ", by_total, re.MULTILINE)
    assert not re.search(r"^ *[+-].* load ", by_total, re.MULTILINE)


def test_a_profile_saved_by_the_first_version_still_opens(tree):
    folded = tree.folded(ROOT / "tests/programs/report/version1.profrtz", "--region", "deep")
    assert folded.weight(lambda frames: frames[:4] == ["main", "ping", "pong", "spin"]) == about(100)


def test_paths_are_merged_and_each_recording_counts_once(phases, tree):
    folder = phases.folder / "profrt-out"
    shutil.copytree(folder, tree.folder / "other")
    once = tree.folded(folder, *folder.iterdir(), "other").total
    assert once == phases.folded().total
    tree.profile(phases.folder / "phases")
    assert abs(tree.folded(folder, "profrt-out").total - once - tree.folded().total) <= 2


def test_the_default_folder_is_spelled_as_for_the_runtime(phases, tree):
    assert tree.folded(env={"PROFRT_OUT": f" {phases.folder}/profrt-out "}).total == phases.folded().total


def test_hostile_names_stay_text(tree):
    program = tree.build("tests/programs/report/hostile.c")
    tree.run("objcopy", "--strip-debug", "--redefine-sym", 'victim=f;<script>\033[2J"\udcff', program)
    tree.profile(program, "\033[1m\n")
    outputs = [
        tree.report(*view).stdout
        for view in [["--by", "thread"], [], ["--format", "tree"], ["--format", "folded"], ["--format", "json"]]
    ]
    outputs.append(tree.report("--region", "nothing\033", status=1).stderr)
    for output in outputs:
        assert not re.search("[\0-\t\v-\x1f\udc80-\udcff]", output)
    assert r"t;\x1b[31m\x0a\xff" in outputs[0]
    assert tree.folded().share(lambda frames: frames == ["main", r'f,<script>\x1b[2J"\xff']) > 0.8
    assert json.loads(outputs[4])["regions"][0]["name"] == r'r;<script>\x1b]0;x\x07\x0a\xc3"'


def test_rust_stacks_start_at_the_users_function(tree):
    source = ROOT / "tests/programs/report/threads.rs"
    for debug in ["-Cdebuginfo=limited", "-Cstrip=debuginfo"]:
        tree.run(need("rustc"), "-O", debug, source, *tree.link_flags)
        tree.profile("./threads")
        assert roots(tree.folded()) == {"threads::main", "threads::on_thread"}


def test_a_filter_that_drops_every_sample_is_named(phases):
    assert "no sample is left after --ignore ." in phases.report("--ignore", ".", status=1).stderr


def test_an_empty_heap_profile_with_no_hooks_gives_that_cause_alone(tree):
    tree.profile(tree.build("tests/programs/names/included_body.c"), env={"PROFRT": "heap"})
    message = tree.report(status=1).stderr
    assert message.count("malloc is not hooked") == 1 and "too little" not in message
