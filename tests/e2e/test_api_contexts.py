"""Regions and labels belong to the work, wherever and whenever it runs."""

import pytest
from hosts import report_json
from support import OWN_NAMES
from test_api import PROGRAMS, hot_functions


@pytest.fixture(scope="module")
def program(module_tree):
    return module_tree.build(PROGRAMS / "contexts.c", "-L", module_tree.prefix / "lib", "-lprofrt-heap")


def of_tenant(tree, name):
    return hot_functions(tree, *OWN_NAMES, "--label", f"tenant={name}")


def in_region(tree, name):
    return hot_functions(tree, *OWN_NAMES, "--region", name)


def test_a_label_is_copied_and_lasts_past_its_region_until_it_is_changed_or_removed(tree, program):
    tree.profile(program, "labels")
    assert (of_tenant(tree, "ann"), of_tenant(tree, "bob")) == ({"first"}, {"second"})
    assert hot_functions(tree, "--label", "route=/a") == {"first", "second", "third"}


def test_a_captured_context_never_changes_and_a_leave_brings_back_the_one_before(tree, program):
    tree.profile(program, "handed_over")
    assert of_tenant(tree, "ann") == in_region(tree, "request") == {"first"}
    assert (of_tenant(tree, "pool"), of_tenant(tree, "bob")) == ({"third"}, {"fourth"})


def test_a_fiber_takes_its_context_to_another_thread(tree, program):
    tree.profile(program, "moving_fibers")
    assert of_tenant(tree, "ann") == in_region(tree, "request") == {"first"}
    assert of_tenant(tree, "bob") == in_region(tree, "other") == {"second"}
    assert of_tenant(tree, "pool") == {"third"}


def test_a_late_recording_has_the_contexts_from_before_and_those_of_threads_that_were_idle(tree, program):
    tree.run(program, "started_late")
    assert of_tenant(tree, "ann") == in_region(tree, "request") == {"first"}
    assert of_tenant(tree, "bob") == in_region(tree, "other") == {"second"}


def test_a_fiber_starts_with_the_context_in_which_it_was_made(tree, program):
    tree.profile(program, "inheriting_fiber")
    assert of_tenant(tree, "ann") == in_region(tree, "request") == {"first"}
    assert of_tenant(tree, "bob") == {"second"}


def test_regions_work_again_after_a_handler_has_jumped_out_of_a_call(tree, program):
    tree.profile(program, "jumps")
    assert in_region(tree, "request") == {"first"}


def test_a_label_for_each_request_does_not_fill_a_heap_recordings_memory(tree, program):
    assert int(tree.run(program, "endless_sites", env={"PROFRT": "heap", "PROFRT_HEAP_BYTES": 1}).stdout) < 2000
    assert tree.folded(*OWN_NAMES, "--metric", "live-bytes", "--label", "request=5").total == 100


@pytest.fixture(scope="module")
def plugin(module_tree):
    return module_tree.build(PROGRAMS / "contexts.c", "-DPLUGIN", "-shared", "-fPIC", name="plugin.so")


def test_with_profiling_off_a_library_that_has_used_regions_is_unloaded_safely(tree, plugin):
    tree.run(tree.build(PROGRAMS / "reloads.c", "-ldl", link=False), plugin)


def test_a_library_with_its_own_runtime_shares_the_context_of_a_recording_from_code(tree, plugin):
    tree.run(tree.build(PROGRAMS / "start_then_load.c", "-ldl"), plugin, "labels")
    assert of_tenant(tree, "bob") == {"second"}


def test_modes_run_together_and_each_has_the_labels(tree, program):
    tree.run(program, "every_mode", env={"PROFRT": "heap, wall,cpu", "PROFRT_HEAP_BYTES": 1})

    def total(metric, tenant):
        return tree.folded(*OWN_NAMES, "--metric", metric, "--label", f"tenant={tenant}").total

    assert (total("live-bytes", "ann"), total("live-bytes", "bob")) == (3 << 20, 5 << 20)
    assert total("cpu", "ann") == pytest.approx(100_000, rel=0.2)
    assert total("wall", "bob") > 150_000
    assert tree.folded(*OWN_NAMES).total >= 8 << 20


def test_cpu_time_inside_the_heap_engine_counts_as_overhead(tree):
    program = tree.build("tests/programs/embed/allocates.c", "-L", tree.prefix / "lib", "-lprofrt-heap")
    tree.run(program, env={"PROFRT": "cpu,heap", "PROFRT_HEAP_BYTES": 1})
    report = report_json(tree, *OWN_NAMES)
    assert 0.5 < report["trust"]["overhead_ns"] / report["total"] < 1.1


@pytest.mark.parametrize("mode", ["0", "cpu"])
def test_names_that_are_no_longer_in_use_free_their_room(tree, program, mode):
    # Recording touches up to half a megabyte of its cache of ids.
    assert int(tree.run(program, "endless_names", env={"PROFRT": mode}).stdout) < (100 if mode == "0" else 1200)
