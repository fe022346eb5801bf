"""A process that records for long, or often, with many threads, or after it has given up its rights."""

import os
import re

import pytest
from hosts import CLOCKS, build_program, open_to_all, profiles, report_json, seconds_under
from matrix import long
from support import OWN_NAMES, need

QUIET = {"PROFRT_QUIET": 1}
FAST = {"PROFRT_HZ": 5000, **QUIET}


def with_heap_hooks(tree, stem):
    return build_program(tree, stem, "-L", tree.prefix / "lib", "-lprofrt-heap")


@pytest.mark.parametrize("rounds", [300, pytest.param(10_000, marks=pytest.mark.slow)])
def test_rounds_of_start_and_stop_leave_nothing_behind(tree, rounds):
    library = build_program(tree, "in_library", "-shared", "-fPIC", link=False)
    result = tree.run(with_heap_hooks(tree, "rounds"), rounds, library, env={"PROFRT_HEAP_BYTES": 4096, **QUIET})
    early, late = ([int(word) for word in line.split()] for line in result.stdout.splitlines())
    address_space_kib, resident_kib, mappings, _, descriptors, threads = (
        after - before for before, after in zip(early, late, strict=True)
    )
    assert (late[3], descriptors, threads, result.stderr) == (0, 0, 0, ""), result.stdout
    # The memory of a few threads that have ended waits for the next, and libc keeps their stacks.
    assert resident_kib < 400 and address_space_kib < 20 << 10 and mappings < 12, result.stdout


@pytest.mark.parametrize(("modes", "seconds"), [long("cpu", 4), ("cpu", 1), ("cpu,heap", 1)])
def test_a_run_that_is_far_too_long_for_its_cap_stays_whole(tree, modes, seconds):
    env = {"PROFRT": modes, "PROFRT_MAX_MB": 1, "PROFRT_HEAP_BYTES": 1, "PROFRT_HZ": 10_000, **QUIET}
    result = tree.run(with_heap_hooks(tree, "phases"), seconds, env=env)
    assert result.stderr.count("\n") == 1 and "PROFRT_MAX_MB" in result.stderr
    truth = {name: float(time) for name, time in map(str.split, result.stdout.splitlines())}
    [profile] = profiles(tree)
    assert 1 << 19 < profile.stat().st_size <= 1 << 20
    folded = tree.folded(*OWN_NAMES)
    assert folded.total / 1e6 == pytest.approx(sum(truth.values()), rel=0.02)
    shares = {name: time / sum(truth.values()) for name, time in truth.items()}
    assert {name: folded.share_under(f"^{name}$") for name in truth} == pytest.approx(shares, abs=0.03)
    report = report_json(tree, *OWN_NAMES)
    assert report["trust"]["dropped_samples"] == 0 and any("PROFRT_MAX_MB" in line for line in report["warnings"])


@pytest.fixture(scope="module")
def loses_its_profile(module_tree):
    return with_heap_hooks(module_tree, "loses_its_profile")


@pytest.mark.parametrize(
    "script",
    ['cp "$FILE" profrt-out/copy.profrt && : > "$FILE"', 'mv "$FILE" profrt-out/moved.profrt && : > "$FILE"'],
    ids=["copytruncate", "create"],
)
def test_a_recording_goes_on_in_a_new_file_with_its_live_heap_when_its_own_is_rotated(tree, loses_its_profile, script):
    result = tree.run(loses_its_profile, script, env={"PROFRT": "cpu,heap", "PROFRT_HEAP_BYTES": 1, **FAST})
    assert result.stderr.count("\n") == 1 and "a new file" in result.stderr
    folded = tree.folded(*OWN_NAMES)
    truth = [float(seconds) for seconds in result.stdout.split()]
    assert [seconds_under(folded, name) for name in ("before", "after")] == pytest.approx(truth, abs=0.04)

    def mebibytes(metric, *options):
        heap = tree.folded(*OWN_NAMES, "--metric", metric, *options)
        return [heap.weight(lambda frames, name=name: frames[-1] == name) / (1 << 20) for name in ("before", "after")]

    assert mebibytes("live-bytes") == [3, 1]
    assert mebibytes("live-bytes", "--label", "tenant=ann") == [3, 0]
    assert mebibytes("alloc-bytes") == [10, 1]
    assert mebibytes("peak-bytes") == [10, 0]


def test_after_a_failed_exec_samples_do_not_each_resize_the_file(tree, loses_its_profile):
    tree.profile(need("strace"), "-o", "trace", "-e", "trace=ftruncate", "-e", "signal=none", loses_its_profile, "exec")
    assert 2 <= len(re.findall("^ftruncate", (tree.folder / "trace").read_text(), re.MULTILINE)) < 10


@pytest.mark.parametrize("is_linked", [True, False], ids=["linked", "recorded"])
def test_threads_that_libc_starts_for_notifications_are_sampled(tree, is_linked):
    program = build_program(tree, "notified", link=is_linked)
    assert tree.profile(*([] if is_linked else ["profrt", "record", "--"]), program).stdout == "ok\n"
    folded = tree.folded(*OWN_NAMES)
    names = ["by_timer", "by_queue", "by_read", "by_list"]
    assert [seconds_under(folded, name) for name in names] == pytest.approx([0.1] * 4, abs=0.03)
    assert folded.whole_share() > 0.95 and folded.share_under("profrt") < 0.05


@pytest.mark.parametrize("flags", [[], ["-static"]], ids=["dynamic", "static"])
def test_notifications_still_come_with_profiling_off(tree, flags):
    assert tree.run(build_program(tree, "notified", *flags)).stdout == "ok\n"


@pytest.mark.parametrize(("clock", "arguments"), [(CLOCKS[0], []), (CLOCKS[0], ["late"]), (CLOCKS[1], ["late"])])
def test_the_last_of_5000_threads_is_sampled_and_the_others_take_few_mappings(tree, clock, arguments):
    env = {"PROFRT": 0 if arguments else 1, "PROFRT_CLOCK": clock, **QUIET}
    result = tree.run(build_program(tree, "many_threads"), 5000, *arguments, env=env)
    assert seconds_under(tree.folded(*OWN_NAMES), "in_last_thread") == pytest.approx(0.3, abs=0.04)
    # libc takes two for each.
    assert result.stderr == "" and int(result.stdout) < 3.5 * 5000


@pytest.mark.parametrize(
    ("how", "folder_mode"),
    [(how, 0o755) for how in ("setuid", "setresuid", "seteuid", "chroot", "fork", "exec")] + [("setuid", 0o700)],
)
def test_a_worker_that_gives_up_root_is_recorded_whole_under_its_title(prefix, how, folder_mode):
    if os.geteuid() != 0:
        pytest.skip("only root can give up root")
    with open_to_all(prefix) as tree:
        tree.folder.chmod(folder_mode)
        result = tree.profile(build_program(tree, "confined_worker"), how, env=FAST, umask=0o022)
        assert (result.stdout, result.stderr) == ("ok\n", "")
        assert seconds_under(tree.folded(*OWN_NAMES), "serve") == pytest.approx(0.4, abs=0.04)
        files = list(tree.folder.glob("profrt-out/**/*.profrt"))
        assert max(file.stat().st_blocks for file in files) * 512 > 256 << 10
        if how not in ("chroot", "seteuid") and folder_mode == 0o755:
            assert max(file.stat().st_size for file in files) < 16 << 20
        # A new root has no /proc to read a title from.
        assert how == "chroot" or "server: worker" in tree.report(*OWN_NAMES, "--by", "process").stdout


@pytest.mark.parametrize("how", ["fork", "jailed fork"])
def test_the_report_says_when_a_child_could_not_make_its_profile(prefix, how):
    if os.geteuid() != 0:
        pytest.skip("only root can give up root")
    with open_to_all(prefix) as tree:
        tree.folder.chmod(0o700)
        assert "cannot write a profile" in tree.profile(build_program(tree, "confined_worker"), how).stderr
        assert list(tree.folder.glob("jail/*")) == []
        assert "a forked child could not make its profile" in tree.report(status=None).stderr
