"""Work that is in step with the kernel's tick gets the shares that the program measured for itself."""

import pytest
from hosts import UNPRIVILEGED, build_program, open_to_all, seconds_under
from matrix import long

UNPLACED = "[unplaced kernel time]"
WARNING = "in step with the kernel's tick"


@pytest.fixture(scope="module")
def frame_loop(prefix):
    with open_to_all(prefix) as tree:
        yield build_program(tree, "frame_loop")


@pytest.fixture
def tree(prefix):
    with open_to_all(prefix) as tree:
        yield tree


def profile(tree, *command, **variables):
    output = tree.profile(*command, env=variables, **UNPRIVILEGED).stdout
    return {name: float(figure) for name, figure in map(str.split, output.splitlines())}


def says_so(tree):
    done = tree.report()
    return WARNING in " ".join((done.stdout + done.stderr).split())


@pytest.mark.parametrize(
    "parts",
    [
        "read:1000 read:1000",
        "read:700 random:1300 compute:2000",
        "read:600 read:1400 sleep:2000",
        long("read:2000 read:6000"),
        long("read:250 read:750"),
        long("tiny:1000 read:1000"),
        long("fault:1000 read:1000"),
        long("read:1000 compute:1000"),
    ],
)
def test_kernel_time_in_a_loop_goes_to_the_part_that_spent_it(tree, frame_loop, parts):
    truth = profile(tree, frame_loop, 1.5, *parts.split())
    folded = tree.folded()
    shares = {name: folded.share_under(f"^{name}$") for name in truth}
    # On a busy machine the loop is often late, and its parts overlap in phase.
    undecided = folded.share(lambda frames: frames[-2:] == ["main", UNPLACED])
    print(shares, truth, undecided)
    for name, share in shares.items():
        assert truth[name] - undecided - 0.15 < share < truth[name] + 0.15
    assert undecided < 0.5


def test_calls_that_cannot_be_told_apart_leave_their_time_with_their_caller_and_the_report_says_so(tree, frame_loop):
    truth = profile(tree, frame_loop, 1.5, "mixed:1000", "mixed:1000")
    folded = tree.folded()
    for name in truth:
        assert folded.share_under(f"^{name}$") < truth[name] + 0.15
        assert folded.share(lambda frames, name=name: name in frames and UNPLACED in frames) > 0.1
    assert says_so(tree)


def test_a_thread_that_is_not_in_step_keeps_the_stacks_that_ticks_saw(tree, frame_loop):
    truth = profile(tree, frame_loop, 1.5, "~mixed:1500", "~read:1500", "~compute:200")
    folded = tree.folded()
    assert not says_so(tree)
    assert folded.share(lambda frames: UNPLACED in frames) == 0
    assert {name: folded.share_under(f"^{name}$") for name in truth} == pytest.approx(truth, abs=0.15)


@pytest.mark.parametrize(("seconds", "variables"), [(0.4, {}), (1, {"PROFRT_KEEP": "1m"})], ids=["whole", "ring"])
def test_short_threads_that_miss_every_tick_are_sampled(tree, seconds, variables):
    truth = profile(tree, build_program(tree, "dodge_ticks"), seconds, **variables)
    # Some 200 samples share both halves, and those that fall in the kernel must not go to the user code.
    assert seconds_under(tree.folded(), "in_user_code") == pytest.approx(truth["in_user_code"], rel=0.45)


def test_a_ring_has_the_time_of_children_that_miss_every_tick(tree):
    truth = profile(tree, build_program(tree, "dodge_ticks"), 1.5, "children", PROFRT_KEEP="1m")
    folded = tree.folded()
    # Some 150 samples for each half, so the standard error is 8%.
    assert seconds_under(folded, "in_user_code") == pytest.approx(truth["in_user_code"], rel=0.45)
    assert seconds_under(folded, "[unsampled]") + seconds_under(folded, "in_kernel") > 0.6 * truth["in_kernel"]


def test_a_ring_gives_a_perf_clock_only_to_young_children_of_a_process_that_keeps_forking(tree):
    clocks = profile(tree, build_program(tree, "perf_clocks"), PROFRT_KEEP="1m")
    assert clocks == {"parent": 0, "second_child": 0, "twelfth_child": 1, "when_old": 0}
