"""The profiler stays out of its own profile, and says what it cost."""

import json
import re

import pytest
from hosts import CLOCKS, build_host

HOT = "hot_thread_churn"


@pytest.mark.timed
@pytest.mark.parametrize("clock", CLOCKS)
def test_no_stack_has_a_frame_of_the_runtime_where_threads_start_through_its_hook(tree, clock):
    tree.profile(*build_host(tree, "thread_churn"), env={"PROFRT_CLOCK": clock})
    # The default report hides the runtime's frames, so only the full one can show that there are none.
    folded = tree.folded("--full")
    assert folded.share_under(f"^{HOT}$") > 0.1
    callers = {tuple(frames[: frames.index(HOT)]) for frames, _ in folded.stacks if HOT in frames}
    assert [frames for frames in callers if any("profrt" in frame for frame in frames)] == []
    # Starting and ending a thread's clocks is real work, and may be sampled. The handler never is.
    assert folded.share_under("on_claimed_signal|take_sample") == 0


def test_the_heading_gives_the_time_that_was_measured_in_the_handler(tree):
    tree.profile(tree.build("tests/programs/unwind/deep.c"), "mutual", 100_000)
    trust = json.loads(tree.report("--format", "json").stdout)["trust"]
    assert 0 < trust["overhead_ns"] < trust["cpu_ns"]
    stated = re.search(r"measured overhead ([\d.]+)%", tree.report().stdout)
    assert float(stated[1]) == pytest.approx(100 * trust["overhead_ns"] / trust["cpu_ns"], abs=0.1)
