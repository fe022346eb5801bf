"""Wall-clock profiles of a program whose waits are known."""

import os
import signal
import subprocess
import time

import pytest
from support import need

WAITS = "tests/programs/modes/waits.c"


def under(folded, name):
    return folded.weight(lambda frames: name in frames and frames[0] == "main" and "timed" in frames)


@pytest.mark.parametrize(
    "flags",
    [["-fomit-frame-pointer"], ["-fno-omit-frame-pointer"], ["-O0"], ["-static", "-fno-omit-frame-pointer"]],
    ids=" ".join,
)
def test_each_wait_shows_with_its_length_under_its_callers(tree, flags):
    output = tree.run(tree.build(WAITS, *flags), env={"PROFRT": "wall"}).stdout
    took = {name: int(length) for name, length in map(str.split, output.splitlines())}
    folded = tree.folded()
    for name in ["sleeps", "waits_for_lock", "reads_pipe"]:
        assert under(folded, name) == pytest.approx(took[name], rel=0.05), name
    # On a busy machine, time without a processor goes to the next stack that is sampled running.
    assert under(folded, "naps") + under(folded, "computes") == pytest.approx(took["naps"] + took["computes"], rel=0.1)
    assert under(folded, "naps") > 0.7 * 900_000

    running = folded.weight(lambda frames: "computes" in frames and frames[-1] != "[waiting]")
    assert running == pytest.approx(500_000, rel=0.1)
    assert folded.weight(lambda frames: "sleeps" in frames and frames[-1] != "[waiting]") < 20_000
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
    for caller, callee in [("a", "in_catch"), ("b", "of_varying_size"), ("c", "large"), ("d", "of_varying_size")]:
        chain = ["main", f"caller_{caller}", callee]
        assert folded.weight(lambda frames, chain=chain: frames[:3] == chain) > 200_000, chain


def test_a_program_may_change_user_and_keep_its_capabilities(tree):
    if os.geteuid() != 0:
        pytest.skip("only root can change user")
    command = [need("setpriv"), "--reuid", 65534, "--regid", 65534, "--clear-groups", "true"]
    assert "waits can no longer be watched" in tree.run("profrt", "record", "--mode", "wall", "--", *command).stderr
