"""PROFRT_KEEP: recording without end into a ring of files, and reading it while it is written."""

import itertools
import os
import random
import re
import shutil
import signal
import time
from datetime import datetime
from pathlib import Path

import pytest
from hosts import open_to_all, profiles, report_json
from servers import MIB, build_server, now, serving, wait_until, weight_under
from support import OWN_NAMES, need

# The shortest files last a second, which is a tenth of this.
SECONDS = {"PROFRT_KEEP": "10s"}
EVERY_BLOCK = {"PROFRT": "cpu,heap", "PROFRT_HEAP_BYTES": 1}


@pytest.fixture(scope="module")
def program(module_tree):
    return build_server(module_tree)


def rotate(tree, server, work="early 20"):
    """Works until a new file has begun."""
    before = set(profiles(tree))
    wait_until(lambda: set(profiles(tree)) - before, lambda: server.do(work))


def folder_bytes(folder):
    sizes = []
    for path in folder.rglob("*"):
        try:
            sizes.append(path.stat().st_size if path.is_file() else 0)
        except FileNotFoundError:
            continue
    return sum(sizes)


def test_windows_of_a_folder_that_is_being_written_add_up_to_the_kernel_s_time(tree, program):
    with serving(tree, program, env=SECONDS) as server:
        marks = [(now(), server.do("nothing"))]
        for _ in range(3):
            rotate(tree, server)
            cpu_ns = server.do("late 100")
            marks.append((now(), cpu_ns))
        server.do("early 50")
        assert len(profiles(tree)) >= 4

        def total(start, end):
            return report_json(tree, *OWN_NAMES, "--from", start[0], "--to", end[0])["total"]

        windows = [total(*pair) for pair in itertools.pairwise(marks)]
        assert sum(windows) == total(marks[0], marks[-1])
        cpu_ns = server.do("nothing")
        assert server.end().count("\n") <= 1
    assert report_json(tree, *OWN_NAMES)["total"] == pytest.approx(cpu_ns, rel=0.01, abs=5e6)
    assert report_json(tree, *OWN_NAMES)["trust"]["requested_hz"] == 100


def test_the_live_heap_carries_over_to_files_that_outlive_the_allocation(tree, program):
    with serving(tree, program, env={**EVERY_BLOCK, "PROFRT_KEEP": "1s"}) as server:
        server.do("keep 30", "pass 5")
        first = profiles(tree)[0]
        wait_until(lambda: not first.exists(), lambda: server.do("early 20"))
        start = now()
        server.do("free 10", "keep 3", "pass 2")
        rotate(tree, server)
        server.end()
    assert weight_under(tree, "keep_blocks", "--metric", "live-bytes") == 23 * MIB
    assert weight_under(tree, "keep_blocks", "--metric", "alloc-bytes") == 3 * MIB
    assert weight_under(tree, "pass_blocks", "--metric", "alloc-bytes") == 2 * MIB
    assert weight_under(tree, "keep_blocks", "--metric", "peak-bytes", "--to", start) == 30 * MIB


def test_each_file_reads_alone_and_together_they_count_a_block_once(tree, program):
    with serving(tree, program, env={**EVERY_BLOCK, **SECONDS}) as server:
        server.do("tenant 1", "keep 7")
        for _ in range(3):
            rotate(tree, server)
        server.do("early 100")
        server.end()
    for metric in ("alloc-bytes", "live-bytes", "peak-bytes"):
        assert weight_under(tree, "keep_blocks", "--metric", metric) == 7 * MIB
    shutil.copy(profiles(tree)[-1], tree.folder / "last.profrt")
    assert (
        weight_under(tree, "keep_blocks", "last.profrt", "--metric", "live-bytes", "--label", "tenant=first") == 7 * MIB
    )
    assert weight_under(tree, "early_work", "last.profrt", "--label", "tenant=first") > 0
    heading = tree.report(*OWN_NAMES, "last.profrt", "--metric", "live-bytes").stdout
    assert "Whole stacks 0" not in heading and "0 samples," not in heading


def test_the_folder_keeps_to_its_cap_and_the_host_s_resources_stay_flat(tree, program):
    def resources():
        maps = Path(f"/proc/{server.pid}/maps").read_text()
        return len(os.listdir(f"/proc/{server.pid}/fd")), maps.count(".profrt")

    with serving(tree, program, env={**EVERY_BLOCK, "PROFRT_KEEP": "1h", "PROFRT_MAX_MB": 8}) as server:
        seen, sizes, counts = set(), [], []
        while len(seen - set(profiles(tree))) < 4:
            server.do("branch 300", "early 10")
            seen.update(profiles(tree))
            sizes.append(folder_bytes(tree.folder / "profrt-out"))
            counts.append(resources())
            assert len(sizes) < 5000
        server.end()
    assert 4 * MIB < max(sizes) <= 8 * MIB
    assert {descriptors for descriptors, _ in counts} == {3}
    assert max(mappings for _, mappings in counts) <= 6
    assert weight_under(tree, "branch", "--metric", "alloc-bytes") > 0


def test_restarts_and_short_workers_keep_to_the_cap_and_other_files_are_left_alone(tree, program):
    folder = tree.folder / "profrt-out"
    tree.profile(program, input="early 20\n")
    others = [*profiles(tree), folder / "notes.txt", folder / "server.1-00000000-t1000000000000000.profrt"]
    for path in others[1:]:
        shutil.copy(others[0], path)
        os.utime(path, (0, 0))
    allowance = folder_bytes(folder)
    seen = set()
    while len(seen - set(profiles(tree))) < 20:
        tree.run(program, input="children 20\n", env={"PROFRT_KEEP": "1h", "PROFRT_MAX_MB": 1, "PROFRT_QUIET": 1})
        seen.update(profiles(tree))
        assert folder_bytes(folder) - allowance <= MIB and len(seen) < 2000
    assert all(path.exists() for path in others)


def test_a_restart_removes_what_has_grown_too_old(tree, program):
    tree.run(program, input="early 20\n", env={"PROFRT_KEEP": "1s"})
    [old] = profiles(tree)
    time.sleep(2.5)
    tree.run(program, input="early 20\n", env={"PROFRT_KEEP": "1s"})
    assert not old.exists() and len(profiles(tree)) >= 1


def test_a_shorter_length_applies_at_once_and_spares_what_was_kept_for_longer(tree, program):
    shutil.copy(program, tree.folder)
    tree.run("./server", input="late 100\n", env={"PROFRT_KEEP": "1h"})
    (tree.folder / "server").unlink()
    [old] = profiles(tree)
    with serving(
        tree, build_server(tree, "-DEARLY_WORK=other_work", name="other"), env={"PROFRT_KEEP": "1s"}
    ) as server:
        [first] = set(profiles(tree)) - {old}
        wait_until(lambda: not first.exists(), lambda: server.do("early 20"))
        rotate(tree, server)
    assert weight_under(tree, "late_work") > 0


def test_every_file_reads_after_kills_at_random_moments(tree, program):
    choose = random.Random(1)
    for _ in range(6):
        with serving(tree, program, env={**EVERY_BLOCK, "PROFRT_KEEP": "1h", "PROFRT_MAX_MB": 16}) as server:
            server.do("early 50", "branch 10")
            print("branch 100000000", file=server.process.stdin, flush=True)
            time.sleep(choose.uniform(0.05, 0.3))
            server.process.send_signal(signal.SIGKILL)
    for metric in ("cpu", "alloc-count"):
        result = tree.report(*OWN_NAMES, "--metric", metric, "--format", "json", "-o", "out.json")
        assert not re.search("damaged|cut short|cannot", result.stderr)


def test_a_ring_whose_folder_is_removed_goes_on(tree, program):
    shutil.copy(program, tree.folder)
    with serving(tree, "./server", env=SECONDS) as server:
        (tree.folder / "profrt-out").rename(tree.folder / "gone")
        shutil.rmtree(tree.folder / "gone")
        rotate(tree, server)
        server.do("late 100")
        server.end()
    (tree.folder / "server").unlink()
    assert weight_under(tree, "late_work") > 0


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]], ids=["build id", "none"])
def test_samples_keep_their_names_when_a_deploy_replaces_the_binary(tree, flags):
    for name in ("version_one", "version_two"):
        build_server(tree, f"-DEARLY_WORK={name}", *flags)
        tree.run("./server", input="early 200\n", env={"PROFRT_KEEP": "1h"})
    (tree.folder / "server").unlink()
    report = report_json(tree, *OWN_NAMES)
    lines = {each["name"]: each["line"] for each in report["functions"]}
    assert lines["version_one"] and lines["version_two"] and report["warnings"] == []


def test_a_stripped_binary_and_its_original_each_get_a_copy(tree, program):
    for copy in (["strip", "-o", "app", program], ["cp", "--remove-destination", program, "app"]):
        tree.run(*copy)
        tree.run("./app", input="early 100\n", env={"PROFRT_KEEP": "1h"})
    (tree.folder / "app").unlink()
    assert weight_under(tree, "early_work") > 150e6


def test_a_binary_too_large_for_the_ring_keeps_its_names_without_its_lines(tree):
    program = build_server(tree)
    (tree.folder / "padding").write_bytes(bytes(3 * MIB))
    tree.run(need("objcopy"), "--add-section", ".debug_padding=padding", program)
    tree.run(program, input="early 200\n", env={"PROFRT_KEEP": "1h", "PROFRT_MAX_MB": 4})
    program.unlink()
    assert folder_bytes(tree.folder / "profrt-out") < 3 * MIB
    assert weight_under(tree, "early_work") > 0


@pytest.fixture(scope="module")
def two_phases(module_tree, program):
    """Files of `early_work`, a pause that holds the moment that is returned, and files of `late_work`."""
    with serving(module_tree, program, env={"PROFRT_KEEP": "10s", "PROFRT_HZ": 200}) as server:
        for _ in range(2):
            rotate(module_tree, server)
        time.sleep(1.1)
        middle = int(time.time())
        server.do("late 300")
        rotate(module_tree, server, "late 20")
        server.end()
    return middle


def test_a_time_can_be_given_in_every_form(module_tree, two_phases):
    zone = {"TZ": "XXX-5:30"}
    local = datetime.utcfromtimestamp(two_phases + 19_800)
    utc = datetime.utcfromtimestamp(two_phases)
    whole = report_json(module_tree, *OWN_NAMES)
    since_start = two_phases - whole["started_unix_ms"] / 1000
    before_end = whole["duration_ns"] / 1e9 - since_start
    forms = [f"{local:%T}", f"{local:%FT%T}", f"{local:%F %T}", f"{local:%FT%T}+05:30", f"{utc:%FT%T}Z"]
    forms += [f"{since_start:.4f}s", f"{since_start / 3600:.8f}h", f"-{before_end / 60:.6f}m"]
    for form in forms:
        after = module_tree.folded(*OWN_NAMES, "--from", form, env=zone)
        before = module_tree.folded(*OWN_NAMES, "--to", form, env=zone)
        assert after.share_under("early_work") == before.share_under("late_work") == 0, form
        assert after.share_under("late_work") > 0 and before.share_under("early_work") > 0, form
    assert module_tree.folded(*OWN_NAMES, "--from", f"{local:%H:%M}", env=zone).share_under("late_work") > 0
    assert "The profile runs from 20" in module_tree.report("--to", "2001-02-03", status=1).stderr
    for wrong in ("25:00", "2027-02-30", "yesterday", "10 parsecs"):
        assert "is not a time" in module_tree.report("--from", wrong, status=2).stderr


def test_a_range_opens_only_the_files_that_it_needs(module_tree, two_phases):
    trace = ["-f", "-e", "trace=open,openat", "-o", "opened"]
    module_tree.run(
        need("strace"),
        *trace,
        "profrt-report",
        *OWN_NAMES,
        "--from",
        datetime.fromtimestamp(two_phases + 0.001).isoformat(),
    )
    opened = (module_tree.folder / "opened").read_text()
    files = profiles(module_tree)
    assert files[0].name not in opened and files[-1].name in opened


def test_two_ranges_of_one_run_can_be_compared(module_tree, two_phases):
    middle = datetime.fromtimestamp(two_phases).isoformat()
    report = report_json(module_tree, *OWN_NAMES, "--from", middle, "--diff", f"..{middle}")
    totals = {each["name"]: (each["base"]["total"] > 0, each["total"] > 0) for each in report["functions"]}
    assert (totals["early_work"], totals["late_work"]) == ((True, False), (False, True))


def test_the_page_of_a_ring_has_times_of_day(page, module_tree, two_phases):
    module_tree.report(*OWN_NAMES, "-o", "page.html")
    page.open(module_tree.folder / "page.html", timezoneId="Asia/Kolkata")
    middle = f"{datetime.utcfromtimestamp(two_phases + 19_800):%T}"
    page.type_range("start", middle)
    assert re.match(r"Range: \d\d:\d\d:\d\d", page.text("#filters"))
    assert "late_work" in page.functions() and "early_work" not in page.functions()


def test_workers_that_give_up_root_go_on_in_the_ring(prefix):
    if os.geteuid() != 0:
        pytest.skip("only root can change user")
    with open_to_all(prefix) as tree, serving(tree, build_server(tree), env=SECONDS) as server:
        server.do("worker 65534")
        wait_until(lambda: len(list(tree.folder.glob("profrt-out/user-65534/*.profrt"))) >= 2)
        assert weight_under(tree, "be_a_worker", "--from", "-0.5s") > 0
        server.end()


@pytest.mark.parametrize(
    ("value", "is_valid"), [("6h", True), (" 10M\r", True), ("90 min", True), ("6", False), ("-1h", False)]
)
def test_a_length_that_is_not_understood_is_named_and_an_hour_is_kept(tree, program, value, is_valid):
    errors = tree.run(program, input="early 20\n", env={"PROFRT_KEEP": value}).stderr
    assert ("PROFRT_KEEP" in errors and "Using 1h" in errors) != is_valid
    assert (tree.folder / "profrt-out/.ring").exists()


def test_a_run_that_daemonizes_is_followed(tree, program):
    try:
        errors = tree.run("profrt", "record", "--", program, "daemon").stderr
        assert "goes on" in errors and "too short" not in errors
        wait_until(lambda: "late_work" in tree.report(*OWN_NAMES, status=None).stdout)
    finally:
        (tree.folder / "stop").touch()
    wait_until(lambda: not (tree.folder / "stop").exists())
