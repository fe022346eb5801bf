"""A Lean task shows under the stack that spawned it, with no edit to the program."""

import json

import pytest
from support import lean_env, need
from toolchains import SPIN, write_files

SOURCE = SPIN.with_name("Tasks.lean")


@pytest.fixture(scope="module")
def build(module_tree):
    lakefile = 'name = "app"\n[[lean_exe]]\nname = "app"\nroot = "Main"\n'
    write_files(module_tree.folder, {"lakefile.toml": lakefile, "Main.lean": SOURCE.read_text()})
    module_tree.run("profrt", "lake", "exe", "--no-report", "app", "phases", 1, env=lean_env())
    return module_tree.folder / ".lake/build"


def share_of_churning_under(folded, *path):
    def churns(frames):
        return any("churn" in frame for frame in frames)

    def is_under(frames):
        rest = iter(frames)
        return churns(frames) and all(name in rest for name in path)

    return folded.weight(is_under) / folded.weight(churns)


@pytest.mark.parametrize("how", ["linked", "preloaded", "wall", "interpreted"])
def test_tasks_count_for_the_phase_that_spawned_them(tree, build, how):
    if how == "interpreted":
        tree.run("profrt", "record", "--", "lean", "--run", SOURCE, "phases", 50000, env=lean_env())
    elif how == "preloaded":
        tree.run("profrt", "record", "--", build / "bin/app", "phases")
    else:
        tree.profile(build / "profrt/app", "phases", env={"PROFRT": "wall,cpu" if how == "wall" else "1"})
    folded = tree.folded("--metric", "cpu")
    costly, cheap = (share_of_churning_under(folded, "main", name, "[task]") for name in ["costlyPhase", "cheapPhase"])
    assert costly + cheap > 0.99 and costly > cheap > 0
    assert json.loads(tree.report("--format", "json").stdout)["labels"] == []


def test_so_do_tasks_that_follow_others_and_those_that_tasks_spawn(tree, build):
    assert tree.profile(build / "profrt/app", "kinds").stdout == tree.run(build / "bin/app", "kinds").stdout
    folded = tree.folded()
    mapped = share_of_churning_under(folded, "main", "mapping", "[task]")
    bound = share_of_churning_under(tree.folded("--full"), "binding", "[task]", "[task]")
    assert mapped + bound > 0.99 and mapped > 0 and bound > 0


def test_a_chain_of_tasks_keeps_its_start_and_does_not_deepen(tree, build):
    tree.profile(build / "profrt/app", "relay")
    folded = tree.folded("--full")
    assert share_of_churning_under(folded, "main", "[task]") > 0.99
    assert max(frames.count("[task]") for frames, _ in folded.stacks) <= 3


def test_tasks_that_never_run_leave_no_memory_behind(tree, build):
    def peak_kb(tasks):
        command = [need("time"), "--format=%M", build / "profrt/app", "dropped", tasks]
        return int(tree.profile(*command).stderr.split()[-1])

    assert peak_kb(200_000) < peak_kb(1000) + 10_000


def test_a_tasks_allocations_are_under_its_spawner_too(tree, build):
    tree.run("profrt", "record", "--mode", "heap", "--", build / "bin/app", "lists", 1000000)
    assert tree.folded().share(lambda frames: frames[0] == "main" and "[task]" in frames) > 0.9


def test_a_burst_from_deep_in_a_recursion_keeps_both_ends_of_its_stack(tree, build):
    tree.profile(build / "profrt/app", "deep", 50_000_000)
    folded = tree.folded()
    first, second = (
        share_of_churning_under(folded, "main", name, "descend", "[task]") for name in ["firstDescent", "secondDescent"]
    )
    assert first + second > 0.99 and second > first > 0


def test_an_interpreted_task_is_not_put_under_an_earlier_spawner_with_the_same_native_frames(tree):
    tree.run("profrt", "record", "--", "lean", "--run", SOURCE, "burst", 300_000, env=lean_env())
    folded = tree.folded()
    spawners = {tuple(frames[: frames.index("[task]")]) for frames, _ in folded.stacks if "churn" in frames}
    assert spawners
    # Whether the burst has left time for a whole walk depends on the machine.
    for spawner in spawners:
        assert "afterBurst" in spawner or spawner[-1] == "[frames omitted]"
        assert not any(name.startswith("burst") for name in spawner)
