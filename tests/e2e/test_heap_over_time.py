"""Every heap metric, in any range of time, against a program's own books."""

import itertools
import json
import math
import random
import re
import shutil
import signal
import subprocess
from collections import Counter
from dataclasses import dataclass

import pytest
from browser import launch
from report_page import Page
from support import need

EXACT = {"PROFRT": "heap", "PROFRT_HEAP_BYTES": 1}
METRICS = ["alloc-bytes", "alloc-count", "live-bytes", "peak-bytes", "growth-bytes"]
MIB = 1 << 20


@dataclass
class Block:
    pid: int
    size: int
    site: str
    thread: str
    born: int
    freed: float = math.inf


class Books:
    """What heap_books.c printed, on the profile's timeline."""

    def __init__(self, text, start_ns):
        self.blocks = []
        self.ends = {}
        self.rests = []
        live = {}
        for unix_ns, pid, event, *rest in map(str.split, text.splitlines()):
            time = int(unix_ns) - start_ns
            if event == "+":
                self.blocks.append(Block(int(pid), int(rest[1]), rest[2], rest[3], time))
                live[pid, rest[0]] = self.blocks[-1]
            elif event == "rest":
                self.rests.append(time)
            elif event == "end":
                self.ends[int(pid)] = time
            # A block from before a fork is in its parent's books alone.
            elif (pid, rest[0]) in live:
                live.pop((pid, rest[0])).freed = time

    def until(self, block):
        return min(block.freed, self.ends.get(block.pid, math.inf))

    def peaks(self, blocks, start, end):
        changes = [(block.born, block.size) for block in blocks]
        changes = sorted(changes + [(self.until(block), -block.size) for block in blocks])
        levels = {start: sum(size for time, size in changes if time <= start)}
        level = levels[start]
        for time, size in changes:
            if start < time < end:
                levels[time] = level = level + size
        highest = max(levels.values())
        return [time for time, level in levels.items() if level == highest]

    def answers(self, metric, start, end, pid, thread):
        """The right figures by site. There are several if the peak is reached more than once."""
        blocks = [block for block in self.blocks if pid in (None, block.pid)]

        def total(wanted):
            sums = Counter()
            for block in blocks:
                if thread in (None, block.thread) and wanted(block):
                    sums[block.site] += 1 if metric == "alloc-count" else block.size
            return sums

        def is_live(block):
            if end == math.inf:
                return block.freed == math.inf and self.until(block) > start
            return block.born < end <= self.until(block)

        if metric == "peak-bytes":
            moments = self.peaks(blocks, start, end)
            return [total(lambda block, time=time: block.born <= time < self.until(block)) for time in moments]
        if metric.startswith("alloc"):
            return [total(lambda block: start <= block.born < end)]
        return [total(lambda block: is_live(block) and (metric == "live-bytes" or block.born >= start))]


def by_site(folded):
    sums = Counter()
    for frames, weight in folded.stacks:
        for site in (frame for frame in frames if frame.startswith("by_")):
            sums[site] += weight
    return sums


def build(tree, name):
    return tree.build(f"tests/programs/modes/{name}.c", "-L", tree.prefix / "lib", "-lprofrt-heap")


def keep_books(tree, seed):
    output = tree.run(build(tree, "heap_books"), seed, env=EXACT, status=-signal.SIGKILL if seed % 2 else 0).stdout
    return Books(output, json.loads(tree.report("--format", "json").stdout)["started_unix_ms"] * 1_000_000)


@pytest.mark.parametrize("seed", range(4))
def test_every_metric_and_range_agrees_with_the_books(tree, seed):
    books = keep_books(tree, seed)
    tree.report("-o", "saved.profrtz")
    chance = random.Random(seed)
    moments = books.rests
    ranges = [(0, math.inf), (0, chance.choice(moments)), (chance.choice(moments), math.inf)]
    ranges += [sorted(chance.sample(moments, 2)) for _ in range(4)]
    for (start, end), metric in itertools.product(ranges, METRICS):
        pid = chance.choice([None, None, chance.choice(books.blocks).pid])
        thread = chance.choice([None, None, chance.choice(books.blocks).thread])
        arguments = [chance.choice(["profrt-out", "saved.profrtz"]), "--metric", metric]
        arguments += ["--from", f"{start // 1000}us"] if start else []
        arguments += ["--to", f"{end // 1000}us"] if end < math.inf else []
        arguments += ["--process", pid] if pid else []
        arguments += ["--thread", f"^{thread}$"] if thread else []
        answers = books.answers(metric, start, end, pid, thread)
        assert by_site(tree.folded(*arguments, status=0 if any(answers) else None)) in answers, " ".join(
            map(str, arguments)
        )


def test_pprof_gets_every_metric_under_the_names_that_go_uses(tree):
    books = keep_books(tree, 2)
    tree.report("--metric", "live-bytes", "-o", "heap.pb.gz")

    def total(*index):
        options = ["-top", "-nodefraction=0", "-focus=^by_", "-unit=B" if "objects" not in str(index) else "-flat"]
        top = tree.run(need("go"), "tool", "pprof", *options, *index, "heap.pb.gz").stdout
        return int(re.search(r"accounting for (\d+)", top)[1])

    names = ["alloc_space", "alloc_objects", "inuse_space", "peak_space", "growth_space"]
    for name, metric in zip(names, METRICS, strict=True):
        assert total(f"-sample_index={name}") == books.answers(metric, 0, math.inf, None, None)[0].total(), name
    assert total("-sample_index=inuse_objects") == sum(block.freed == math.inf for block in books.blocks)
    assert total() == total("-sample_index=inuse_space")


def test_the_live_heap_is_right_in_the_middle_of_a_flush(tree):
    output = tree.run(build(tree, "heap_flush"), env=EXACT).stdout
    start_ns = json.loads(tree.report("--format", "json").stdout)["started_unix_ms"] * 1_000_000
    for unix_ns, left in (map(int, line.split()) for line in output.splitlines()):
        live = tree.folded("--metric", "live-bytes", "--to", f"{unix_ns - start_ns}ns").total
        assert live == pytest.approx(left, abs=6e6)


def test_a_heap_that_exec_replaced_is_not_live(tree):
    tree.run(build(tree, "heap_flush"), build(tree, "heap_flush"), env=EXACT)
    assert by_site(tree.folded("--metric", "live-bytes")) == {}
    assert by_site(tree.folded("--metric", "peak-bytes")) == {"by_depth": 100_000_000}


def test_saved_ranges_of_one_run_count_no_block_twice_and_lose_none(tree):
    books = keep_books(tree, 0)
    early, late = (f"{books.rests[i] // 1000}us" for i in (5, 15))
    for name, *arguments in [("early", "--from", early), ("late", "--from", late), ("before", "--to", late)]:
        tree.report(*arguments, "-o", f"{name}.profrtz")
    assert tree.folded("late.profrtz", "early.profrtz").total == tree.folded("--from", early).total
    assert tree.folded("late.profrtz", "before.profrtz").total == tree.folded().total
    live = tree.folded("before.profrtz", "--metric", "live-bytes", "--to", f"{books.rests[16]}ns").total
    assert live == tree.folded("--metric", "live-bytes", "--to", late).total > 0


def copy_after_each_step(tree, env):
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": tree.folder, "bufsize": 0}
    with subprocess.Popen([build(tree, "heap_steps")], env=tree.environment(env), **options) as process:
        for name in ["first", "second"]:
            assert process.stdout.read(1) == b"."
            shutil.copytree(tree.folder / "profrt-out", tree.folder / name)
            tree.report(name, "-o", f"{name}.profrtz")
            process.stdin.write(b".")
    assert process.returncode == 0


@pytest.fixture(scope="module")
def copied(module_tree):
    copy_after_each_step(module_tree, EXACT)
    return module_tree


@pytest.mark.parametrize(
    "inputs",
    [
        ["first", "second"],
        ["second.profrtz", "first"],
        ["first.profrtz", "second"],
        ["second.profrtz", "first.profrtz"],
    ],
    ids=" ".join,
)
def test_two_copies_of_a_recording_count_as_the_later(copied, inputs):
    assert by_site(copied.folded(*inputs, "--metric", "live-bytes")) == {"by_cache": 50 * MIB, "by_leak": 12 * MIB}


@pytest.mark.parametrize("sampling", [1, 131072])
def test_the_growth_between_two_copies_is_no_noise_and_names_the_users_function(tree, sampling):
    copy_after_each_step(tree, {"PROFRT": "heap", "PROFRT_HEAP_BYTES": sampling})
    arguments = ["second", "--diff", "first", "--metric", "live-bytes"]
    functions = {
        each["name"]: each for each in json.loads(tree.report(*arguments, "--format", "json").stdout)["functions"]
    }
    assert functions["by_cache"]["total"] == functions["by_cache"]["base"]["total"]
    assert not functions["main"]["base"]["total_is_noise"]
    assert re.search(r"Your function.*\n *\+.* by_leak", tree.report(*arguments).stdout)


def test_a_range_in_the_page_means_what_it_does_in_the_terminal(copied):
    report = json.loads(copied.report("--format", "json").stdout)
    rest = next(point["time_ns"] for point in report["heap_over_time"] if point["live_bytes"] >= 59 * MIB)
    leak = next(point["time_ns"] for point in report["heap_over_time"] if point["live_bytes"] >= 59.5 * MIB)
    end = next(point["time_ns"] for point in report["heap_over_time"] if point["live_bytes"] >= 62 * MIB)
    places = [(rest + leak) / 2 / report["duration_ns"], (end + report["duration_ns"]) / 2 / report["duration_ns"]]
    with launch() as browser:
        page = Page(browser, copied)
        for metric, size in [
            ("alloc-bytes", "3.00"),
            ("live-bytes", "12.0"),
            ("peak-bytes", "12.0"),
            ("growth-bytes", "3.00"),
        ]:
            copied.report("--metric", metric, "-o", "page.html")
            page.open(copied.folder / "page.html")
            page.drag_range(*places)
            assert page.functions()["by_leak"][1].startswith(f"{size} MiB"), metric
