"""The shares and totals in a profile are those that the program measured for itself."""

import pytest
from hosts import CLOCKS, UNPRIVILEGED, build_program, open_to_all, seconds_under
from matrix import long

# The kernel's tick cannot be made to drift, so the POSIX clock does alias with a period that divides it.
OFF_THE_TICK_US = 1370


@pytest.fixture
def tree(prefix):
    with open_to_all(prefix) as tree:
        yield tree


def profile(tree, clock, *command, **variables):
    return tree.profile(*command, env={"PROFRT_CLOCK": clock, **variables}, **UNPRIVILEGED).stdout


def figures(output):
    return {name: float(seconds) for name, seconds in map(str.split, output.splitlines())}


@pytest.mark.parametrize("clock", CLOCKS)
def test_user_code_system_calls_faults_and_short_and_long_threads_get_their_true_shares(tree, clock):
    truth = figures(profile(tree, clock, build_program(tree, "equal_parts"), 0.6))
    total = truth.pop("total")
    folded = tree.folded()
    shares = {part: folded.share_under(f"^{part}$") for part in truth}
    print(
        f"total {folded.total / 1e6 / total:.3f}",
        {part: f"{shares[part]:.3f}/{truth[part] / total:.3f}" for part in truth},
    )
    assert folded.total / 1e6 == pytest.approx(total, rel=0.03)
    assert shares == pytest.approx({part: seconds / total for part, seconds in truth.items()}, abs=0.03)


# Its thousand threads would starve any test beside it.
@pytest.mark.timed
def test_short_threads_that_all_start_before_any_ends_get_their_time(tree):
    program = build_program(tree, "crowd")
    unprofiled = float(tree.run(program, 400).stdout)
    with_setting_up_clocks = float(profile(tree, "auto", program, 400))
    # Each thread is off by under a period, at random, so the standard error is at most 16 ms.
    assert 0.5 * unprofiled < seconds_under(tree.folded(), "in_crowd") < with_setting_up_clocks + 0.1


def assert_quarter(tree, clock, seconds, period_us, where):
    truth = float(profile(tree, clock, build_program(tree, "periodic"), seconds, period_us, where))
    share = tree.folded().share_under("^in_first_quarter$")
    print(f"{share:.3f}/{truth:.3f}")
    # Five standard errors, for the thousand samples or more of each run. It also covers the worst period that the perf
    # clock can draw, which meets a cycle of 500 µs at 13 points only: 4 in the first quarter are 0.058 too many.
    assert share == pytest.approx(truth, abs=0.07)


# A busy machine switches threads at the tick, which puts their turns in step with these periods.
@pytest.mark.timed
@pytest.mark.parametrize("period_us", [long(500), 1000, long(2000), 4000, long(10_000)])
def test_periodic_work_does_not_alias_with_the_perf_clock(tree, period_us):
    assert_quarter(tree, "auto", 1.5, period_us, "user")


@pytest.mark.long
def test_the_posix_clock_shares_out_work_that_changes_faster_than_it_ticks(tree):
    assert_quarter(tree, "posix", 6, OFF_THE_TICK_US, "user")


@pytest.mark.parametrize("clock", CLOCKS)
def test_brief_visits_to_the_kernel_go_to_the_function_that_made_them(tree, clock):
    assert_quarter(tree, clock, 4, OFF_THE_TICK_US, "kernel")


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("hz", [20, 20_000])
def test_the_total_does_not_depend_on_the_rate(tree, clock, hz):
    truth = float(profile(tree, clock, build_program(tree, "ever_new_stacks"), 0.8, "say", PROFRT_HZ=hz))
    folded = tree.folded()
    assert folded.total / 1e6 == pytest.approx(truth, rel=0.04)
    assert seconds_under(folded, "descend") > 0.7 * truth


@pytest.mark.parametrize("clock", CLOCKS)
def test_time_that_cannot_be_sampled_is_shown_as_such_and_given_to_no_stack(tree, clock):
    truth = figures(profile(tree, clock, build_program(tree, "out_of_sight")))
    folded = tree.folded()
    assert seconds_under(folded, "in_sight") == pytest.approx(truth["seen"], abs=0.05)
    assert seconds_under(folded, "[unsampled]") == pytest.approx(truth["unseen"], abs=0.05)


@pytest.mark.parametrize("clock", CLOCKS)
def test_the_time_of_many_short_children_is_all_there(tree, clock):
    truth = figures(profile(tree, clock, build_program(tree, "short_children")))
    folded = tree.folded()
    parent, children, unsampled = (seconds_under(folded, name) for name in ["in_parent", "in_child", "[unsampled]"])
    print(f"{parent=} {children=} {unsampled=}")
    assert parent == pytest.approx(truth["in_parent"], rel=0.15)
    # On a busy machine, a child can live and die between ticks.
    assert children + (unsampled if clock == "posix" else 0) == pytest.approx(truth["in_child"], rel=0.3)


# A busy machine runs them between ticks.
@pytest.mark.timed
def test_children_shorter_than_a_tick_get_their_time_at_a_rate_below_the_ticks(tree):
    truth = float(profile(tree, "posix", build_program(tree, "brief_children"), PROFRT_HZ=100))
    # Some 200 samples, so the standard error is 6%.
    assert seconds_under(tree.folded(), "in_child") == pytest.approx(truth, rel=0.35)
