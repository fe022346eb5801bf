"""profrt.h as a language's runtime uses it: frames, fibers and generated code."""

import json
import re
from collections import Counter

import pytest

TELLING = re.compile(r"script\.|hot_|interpret$|builtin$|flat$|\w+_fiber$|schedule$|version |renamed_code$|\[incom|xxx")


@pytest.fixture(scope="module")
def program(module_tree):
    return module_tree.build("tests/programs/embed/frames.cpp")


def stacks(tree, *arguments, over=30_000):
    """The stacks with over so many microseconds, as text, with the frames that matter here only."""
    times = Counter()
    for frames, weight in tree.folded("--full", *arguments).stacks:
        names = (frame.split("(")[0] for frame in frames)
        times[" ".join(name for name in names if TELLING.match(name))] += weight
    return {stack for stack, time in times.items() if time > over}


def test_frames_show_under_the_native_function_that_pushed_them(tree, program):
    tree.profile(program, "interleaved")
    assert stacks(tree) == {
        "interpret script.outer builtin interpret script.inner hot_first",
        "interpret script.outer builtin hot_second",
        "hot_third",
    }
    functions = json.loads(tree.report("--format", "json").stdout)["functions"]
    outer = next(function for function in functions if function["name"] == "script.outer")
    assert (outer["file"], outer["line"]) == ("script.txt", 3)


def test_one_native_function_may_push_many_and_a_pop_takes_those_above(tree, program):
    tree.profile(program, "flat")
    assert stacks(tree) == {
        "flat script.outer script.middle script.inner hot_first",
        "flat script.outer hot_second",
        "flat hot_third",
    }


def test_a_recording_that_starts_later_has_the_frames_from_before(tree, program):
    tree.run(program, "started_late")
    assert stacks(tree) == {"interpret script.outer hot_first"}


def test_wall_and_heap_recordings_start_from_code_and_have_frames(tree, program):
    tree.run(program, "other_modes", env={"PROFRT_HEAP_BYTES": 1})
    assert stacks(tree, "wall", over=150_000) == {"interpret script.outer hot_waiting"}
    assert stacks(tree, "heap") == {"interpret script.inner hot_allocating"}
    assert tree.folded("heap").total == 128 << 10
    assert tree.folded("heap", "--metric", "live-bytes").total == 64 << 10


def test_one_pop_mends_the_stack_after_longjmp_or_an_exception(tree, program):
    tree.profile(program, "unwinding")
    assert {stack for stack in stacks(tree) if "hot_first" in stack} == {"interpret script.outer hot_first"}
    assert tree.folded().weight(lambda frames: "hot_first" in frames) > 150_000
    assert tree.folded().share(lambda frames: "script.inner" in frames and "hot_second" in frames) == 0


def test_a_deep_stack_has_every_frame(tree, program):
    tree.profile(program, "deep")
    assert stacks(tree, over=750_000) == {"interpret script.inner " * 50000 + "hot_first"}


def test_frames_that_are_wrong_do_no_harm_and_long_names_are_cut(tree, program):
    tree.profile(program, "misuse")
    assert stacks(tree) == {f"interpret {'x' * 1024} hot_first", "hot_second", "script.inner hot_third"}


def test_each_fiber_has_a_whole_stack_and_its_own_frames(tree, program):
    tree.profile(program, "fibers")
    assert stacks(tree) == {
        "first_fiber interpret script.middle",
        "second_fiber interpret script.inner",
        "interpret script.outer schedule",
    }


def test_code_has_the_name_that_it_had_at_the_time_and_keeps_it_in_the_next_recording(tree, program):
    tree.profile(program, "renamed_code")
    assert stacks(tree) == {"renamed_code version 1 hot_first", "renamed_code version 2 hot_first"}
    assert stacks(tree, "later") == {"renamed_code version 2 hot_second"}
