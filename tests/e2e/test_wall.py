"""Wall-clock profiles of a program whose waits are known."""

import os
import signal
import subprocess
import time
from collections import namedtuple

import pytest
from support import need

WAITS = "tests/programs/modes/waits.c"
NOT_RUNNING = ("[waiting]", "[ready to run]")
Phase = namedtuple("Phase", "elapsed cpu held_up")


def under(folded, name):
    return folded.weight(lambda frames: name in frames and frames[0] == "main" and "timed" in frames)


@pytest.mark.parametrize(
    "flags",
    [["-fomit-frame-pointer"], ["-fno-omit-frame-pointer"], ["-O0"], ["-static", "-fno-omit-frame-pointer"]],
    ids=" ".join,
)
def test_each_wait_shows_with_its_length_under_its_callers(tree, flags):
    output = tree.run(tree.build(WAITS, *flags), env={"PROFRT": "wall"}).stdout
    phases = {name: Phase(*map(int, times)) for name, *times in map(str.split, output.splitlines())}
    folded = tree.folded()
    # A thread with no processor, the profiler's own included, blurs where one phase ends and the next begins.
    blur = min(sum(phase.held_up for phase in phases.values()), 100_000)
    # Time without a processor also goes to the next stack that is sampled running, which `naps` seldom is.
    for names in [["sleeps"], ["waits_for_lock"], ["reads_pipe"], ["naps", "computes"]]:
        elapsed = sum(phases[name].elapsed for name in names)
        assert sum(under(folded, name) for name in names) == pytest.approx(elapsed, abs=0.05 * elapsed + blur), names
    naps = phases["naps"]
    assert 0 < under(folded, "naps") == pytest.approx(naps.elapsed, abs=0.2 * naps.elapsed + naps.held_up)

    for name, phase in phases.items():
        running = folded.weight(lambda frames, name=name: name in frames and frames[-1] not in NOT_RUNNING)
        assert running == pytest.approx(phase.cpu, abs=0.1 * phases["computes"].cpu), name
    assert folded.share_under("^idles$") < 0.05


def test_a_program_that_is_killed_as_it_hangs_shows_where(tree):
    with subprocess.Popen(["sleep", "60"], env=tree.environment(preloaded(tree)), cwd=tree.folder) as process:
        deadline = time.monotonic() + 50
        while time.monotonic() < deadline and waited(tree) < 500_000:
            time.sleep(0.2)
        process.send_signal(signal.SIGKILL)
    assert waited(tree) >= 500_000


def preloaded(tree):
    return {"PROFRT": "wall", "PROFRT_QUIET": 1, "LD_PRELOAD": tree.prefix / "lib/libprofrt-preload.so"}


def waited(tree):
    return tree.folded(status=None).weight(lambda frames: any("nanosleep" in frame for frame in frames))


@pytest.mark.parametrize("flags", [[], ["-fno-omit-frame-pointer", "-fstack-clash-protection"]], ids=" ".join)
def test_waits_in_awkward_frames_keep_their_callers(tree, flags):
    tree.run(tree.build("tests/programs/modes/awkward_frames.cpp", *flags), env={"PROFRT": "wall"})
    folded = tree.folded()
    calls = [("a", "in_catch"), ("b", "of_varying_size"), ("c", "large"), ("d", "of_varying_size")]
    asleep = {tuple(frames[:3]) for frames, _ in folded.stacks if "usleep" in frames}
    assert asleep == {("main", f"caller_{caller}", callee) for caller, callee in calls}


def test_a_program_may_change_user_and_keep_its_capabilities(tree):
    if os.geteuid() != 0:
        pytest.skip("only root can change user")
    command = [need("setpriv"), "--reuid", 65534, "--regid", 65534, "--clear-groups", "true"]
    assert "waits can no longer be watched" in tree.run("profrt", "record", "--mode", "wall", "--", *command).stderr


@pytest.fixture(scope="module")
def marked_waits(module_tree):
    module_tree.run(module_tree.build("tests/programs/modes/marked_waits.c"), env={"PROFRT": "wall"})
    return module_tree


def sleepers(folded):
    return {frames[1] for frames, _ in folded.stacks if "usleep" in frames}


def test_a_wait_during_a_pause_is_left_out(marked_waits):
    assert sleepers(marked_waits.folded()) - {"with_no_descriptor"} == {"in_region", "afterwards"}


def test_watching_waits_takes_none_of_the_programs_descriptors(marked_waits):
    assert "with_no_descriptor" in sleepers(marked_waits.folded())


def test_a_wait_belongs_to_the_region_that_it_is_in(marked_waits):
    assert sleepers(marked_waits.folded("--region", "marked")) == {"in_region"}
