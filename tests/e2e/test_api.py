"""profrt.h as a program uses it: pausing, regions, and recordings started from code."""

import json
from collections import Counter

import pytest
from support import ROOT, need

PROGRAMS = ROOT / "tests/programs/embed"


def hot_functions(tree, *arguments):
    """The functions named hot_* with over 30 of the 100 ms that each call takes. Any other must be all but absent."""
    times = Counter()
    for frames, weight in tree.folded(*arguments).stacks:
        times.update({frame.removeprefix("hot_"): weight for frame in frames if frame.startswith("hot_")})
    assert not any(10_000 < time <= 30_000 for time in times.values()), times
    return {name for name, time in times.items() if time > 30_000}


@pytest.mark.parametrize(
    ("compiler", "standard"), [("gcc", "c99"), ("clang", "c99"), ("g++", "c++98"), ("clang++", "c++20")]
)
def test_the_header_is_strictly_valid_and_every_call_is_safe_with_profiling_off_or_on(tree, compiler, standard):
    source = tree.folder / ("every_call.cpp" if "++" in standard else "every_call.c")
    source.write_text((PROGRAMS / "every_call.c").read_text())
    program = tree.build(source, f"-std={standard}", "-pedantic", "-Wall", "-Wextra", "-Werror", compiler=compiler)
    off = tree.run(program)
    assert (off.stdout, off.stderr) == ("0 0 2 0\n", "")
    assert not (tree.folder / "profrt-out").exists()
    for mode in ("cpu", "wall", "heap"):
        assert tree.profile(program, env={"PROFRT": mode}).stdout == "1 0 2 0\n"


@pytest.fixture(scope="module")
def regions(module_tree):
    return module_tree.build(PROGRAMS / "regions.cpp")


def test_a_pause_covers_every_thread_and_one_resume_ends_it(tree, regions):
    tree.profile(regions, "pausing")
    assert hot_functions(tree) == {"before", "after"}
    assert tree.folded().total < 280_000


def test_a_recording_that_starts_paused_waits_for_resume(tree, regions):
    tree.profile(regions, "pausing", env={"PROFRT_PAUSED": 1})
    assert hot_functions(tree) == {"after"}


def test_regions_nest_belong_to_their_thread_and_end_with_the_guard(tree, regions):
    tree.profile(regions, "nesting")
    assert hot_functions(tree) == {"before", "inner", "inside", "thread", "after"}
    assert hot_functions(tree, "--region", "outer") == {"inner", "inside"}
    assert hot_functions(tree, "--region", "inner") == {"inner"}


def test_regions_past_the_depth_limit_are_left_out_and_long_names_are_cut(tree, regions):
    tree.profile(regions, "too_deep")
    assert hot_functions(tree, "--region", "1") == {"inner", "inside"}
    assert hot_functions(tree, "--region", "255") == {"inner"}
    assert hot_functions(tree, "--region", "x" * 1024) == {"after"}
    tree.report("--region", "256", status=1)


def test_a_region_is_recorded_however_many_others_came_before(tree, regions):
    tree.profile(regions, "many_names")
    assert hot_functions(tree, "--region", "outer") == hot_functions(tree, "--region", "late") == {"inside"}
    assert tree.report().stderr == ""


@pytest.mark.parametrize("mode", ["0", "cpu"])
def test_regions_frames_fibers_and_pauses_make_no_system_call(tree, regions, mode):
    tree.run(regions, "no_system_call", env={"PROFRT": mode})


@pytest.fixture(scope="module")
def programs(module_tree):
    source = PROGRAMS / "start_stop.c"
    plugin = module_tree.build(source, "-DPLUGIN", "-shared", "-fPIC", name="plugin.so")
    return {
        "linked": [module_tree.build(source)],
        "static": [module_tree.build(source, "-static", name="static")],
        "plugin": [module_tree.build(PROGRAMS / "load_plugin.c", "-ldl", link=False), plugin],
    }


@pytest.mark.parametrize("how", ["linked", "static", "plugin"])
@pytest.mark.parametrize("scenario", ["twice", "old_threads"])
def test_each_recording_holds_what_ran_between_its_start_and_stop(tree, programs, scenario, how):
    tree.run(*programs[how], scenario)
    expected = 200_000 if scenario == "old_threads" else 100_000
    for folder in ("first", "second"):
        assert hot_functions(tree, folder) == {folder}
        folded = tree.folded(folder)
        assert 0.7 * expected < folded.total < 1.4 * expected
        assert folded.whole_share() > 0.95
    assert sorted(path.name for path in tree.folder.iterdir()) == ["first", "second"]


@pytest.mark.parametrize("how", ["linked", "static"])
def test_threads_that_blocked_every_signal_before_the_start_are_sampled_and_never_see_a_sample(tree, programs, how):
    tree.run(*programs[how], "threads_that_block_signals")
    assert [hot_functions(tree, folder) for folder in ("first", "second", "third")] == [
        {"first"},
        {"second"},
        {"child"},
    ]


def test_a_sample_that_comes_while_its_clock_is_being_set_up_is_not_taken_for_the_programs(tree, programs):
    # Stopping the starter at each ioctl gives the other threads time to be sampled in between.
    slowed = [need("strace"), "-o", "trace", "-e", "trace=ioctl", "-e", "inject=ioctl:delay_exit=300"]
    tree.run(*slowed, *programs["linked"], "restarts_beside_busy_threads", env={"PROFRT_HZ": 10_000})


def test_each_of_many_recordings_has_its_own_file(tree, programs):
    tree.run(*programs["linked"], "often")
    assert len(list((tree.folder / "profrt-out").glob("*.profrt"))) == 50
    assert 400_000 < tree.folded("profrt-out").total < 700_000


def test_a_forked_child_goes_on_recording_and_its_stop_leaves_the_parent_alone(tree, programs):
    tree.run(*programs["linked"], "forking")
    assert hot_functions(tree, "first") == {"first", "child"}
    assert len(json.loads(tree.report("--format", "json", "first").stdout)["processes"]) == 2
    assert hot_functions(tree, "second") == {"second"}


@pytest.mark.parametrize("how", ["linked", "plugin"])
def test_a_linked_program_under_profrt_record_has_one_recording_which_it_controls(tree, programs, how):
    tree.run("profrt", "record", "--", *programs[how], "already_recording")
    assert len(list((tree.folder / "profrt-out").glob("*.profrt"))) == 1
    assert hot_functions(tree) == hot_functions(tree, "--region", "own") == {"first"}
    assert hot_functions(tree, "second") == {"second"}


def test_a_start_that_fails_says_why_and_the_next_takes_the_variables(tree, programs):
    (tree.folder / "a-file").touch()
    lines = tree.run(*programs["linked"], "refusals", env={"PROFRT_OUT": "chosen"}).stderr.splitlines()
    assert "fast" in lines[0] and "cpu, wall or heap" in lines[0]
    assert "a-file/folder" in lines[1]
    assert hot_functions(tree, "chosen") == {"first"}


def test_a_recording_outlives_the_library_that_started_it(tree, programs):
    (tree.folder / "a-file").touch()
    tree.run(*programs["plugin"], "refusals")
    assert hot_functions(tree) == {"first", "unloaded"}
