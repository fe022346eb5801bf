"""Measures profrt beside its peers. bench/run builds what this needs, and docs/performance.md has the method."""

import argparse
import itertools
import json
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import programs
from harness import (
    PREFIX,
    PROGRAMS,
    SCRATCH,
    Contestant,
    Variables,
    Word,
    differences,
    in_turns,
    percent_more,
    profiling,
    ratios,
    run,
    run_for_memory,
    show,
    side_by_side,
    size_of,
)
from proofs import proofs
from regressions import regressions
from reports import PERF_RECORD, formats, report
from ring import ring_cost, ring_hour, ring_kills, ring_pause, ring_report, standby_nginx
from servers import HEAP_PRELOAD, PRELOAD, heap_hour, wall

REPORT = PREFIX / "bin/profrt-report"
EMPTY_HANDLER: Variables = {"LD_PRELOAD": PROGRAMS / "libbench_empty_handler.so"}
GPERFTOOLS: Variables = {"LD_PRELOAD": "libprofiler.so.0", "CPUPROFILE": "gperf.out", "CPUPROFILE_FREQUENCY": 1000}


def walks(_: int) -> None:
    """Stack walks, in TSC ticks"""
    for build, title in [("omit", "no frame pointers"), ("keep", "frame pointers")]:
        ticks: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for line in run(PROGRAMS / f"bench_walk_{build}").output.splitlines():
            case, walker, value = line.split()
            ticks[case][walker].append(float(value))
        for case, by_walker in ticks.items():
            depth = 60 if case == "unrelated" else int(case)
            print(f" {depth} frames, {'unrelated stacks' if case == 'unrelated' else '3 changing'}, {title}")
            for walker, values in by_walker.items():
                show(walker, [value / depth for value in values], "ticks a frame")
            for peer in sorted(by_walker.keys() & {"unw_backtrace", "frame_pointers", "libsframe"}):
                show(f"{peer} / profrt", ratios(by_walker[peer], by_walker["profrt"]), "times")


def sample(rounds: int) -> None:
    """One sample, 40 frames down"""

    def gap(env: Callable[[], Variables]) -> float:
        return float(run(PROGRAMS / "bench_gaps", env=env()).output)

    gaps = in_turns(
        rounds,
        {
            "empty handler": partial(gap, lambda: EMPTY_HANDLER),
            "profrt": partial(gap, lambda: profiling(LD_PRELOAD=PRELOAD)),
        },
    )
    for name, values in gaps.items():
        show(name, values, "ticks", 0)
    show("profrt / empty handler", ratios(gaps["profrt"], gaps["empty handler"]), "times")
    show(
        "a region's begin and end",
        [float(run(PROGRAMS / "bench_regions", env=profiling()).output) for _ in range(5)],
        "ns",
    )


def contestant(command: list[Word], env: Callable[[], Variables] = dict) -> Contestant:
    return lambda: (command, env())


def percent_added(rounds: int, alone: list[Word], others: dict[str, Contestant]) -> dict[str, list[float]]:
    seconds = side_by_side(rounds, {"alone": contestant(alone), **others})
    return {name: percent_more(seconds[name], seconds["alone"]) for name in others}


def overhead(rounds: int) -> None:
    """CPU time added, default settings"""
    workloads: dict[str, list[Word]] = {
        "Rust": [programs.rust()],
        "Lean": [programs.lean()],
        "Lean, deep phase": [programs.lean(), "deep=100", "deep=100", "deep=100"],
    }
    for title, command in workloads.items():
        # The fewer that share a processor, the steadier the figures, so the close contest is held apart.
        close = {"profrt": contestant(command, profiling), "empty handler": contestant(command, lambda: EMPTY_HANDLER)}
        peers = {
            "nothing (the method's error)": contestant(command),
            "gperftools (250 samples a second at most)": contestant(command, lambda: GPERFTOOLS),
            "perf --call-graph dwarf": contestant([*PERF_RECORD, "-o", "overhead.data", *command]),
        }
        added = percent_added(2 * rounds, command, close) | percent_added(min(rounds, 5), command, peers)
        for name, values in added.items():
            show(f"{title}: {name}", values, "%", 1)
        show(
            f"{title}: profrt less the empty handler", differences(added["profrt"], added["empty handler"]), "points", 1
        )
        show_quality(title)


def deep(rounds: int) -> None:
    """CPU time added 100,000 frames down, beyond an empty handler's"""
    for kind, motion in itertools.product(["self", "mutual"], ["steady", "moving"]):
        command: list[Word] = [PROGRAMS / "bench_deep", kind, motion]
        contestants = {
            "profrt": contestant(command, lambda: profiling(LD_PRELOAD=PRELOAD)),
            "empty": contestant(command, lambda: EMPTY_HANDLER),
        }
        added = percent_added(rounds, command, contestants)
        title = f"{kind} recursion, {motion}"
        show(title, differences(added["profrt"], added["empty"]), "points", 1)
        show_quality(title)


def show_quality(title: str) -> None:
    """Of the last profile, since a cheap one is worth nothing without samples and whole stacks."""
    trust = json.loads(run(REPORT, "--format", "json", "out").output)["trust"]
    sampled = trust["total"] - trust["unsampled"]
    show(f"{title}: walks in a second of CPU time", [trust["samples"] / (trust["total"] / 1e9)], "", 0)
    show(f"{title}: time in the handler", [100 * trust["overhead_ns"] / trust["cpu_ns"]], "%", 1)
    show(f"{title}: whole stacks", [100 * (1 - trust["incomplete"] / sampled)], "%", 1)


def start(rounds: int) -> None:
    """Start-up and size"""

    def milliseconds(command: list[Word], env: Callable[[], Variables] = dict) -> Callable[[], float]:
        return lambda: 1000 * run(*command, env=env()).seconds

    off = in_turns(
        20 * rounds, {"linked": milliseconds([programs.hello(True)]), "not": milliseconds([programs.hello(False)])}
    )
    show("PROFRT unset: time added to hello world", differences(off["linked"], off["not"]), "ms", 3)

    def code_size(program: Path) -> int:
        return int(run("size", program).output.splitlines()[1].split()[0])

    show(
        "code and constants added",
        [(code_size(programs.hello(True)) - code_size(programs.hello(False))) / 1000],
        "KB",
        0,
    )
    commands: dict[str, list[Word]] = {"hello world": [programs.hello(True)], "Lean": [programs.lean(), "sleep=0"]}
    # At one sample a second, since Lean's own start-up is long enough to be sampled.
    for title, command in commands.items():
        on = in_turns(
            5 * rounds,
            {
                "profrt": milliseconds(command, lambda: profiling(PROFRT_HZ=1)),
                "clock": milliseconds(command, lambda: {**EMPTY_HANDLER, "PROFRT_HZ": 1}),
            },
        )
        show(f"{title}: start and exit, beyond opening the clock", differences(on["profrt"], on["clock"]), "ms")


def memory(_: int) -> None:
    """Resident memory added"""

    def added_kb(threads: int) -> float:
        command: list[Word] = [PROGRAMS / "bench_threads", threads]
        return int(run(*command, env=profiling(LD_PRELOAD=PRELOAD)).output) - int(run(*command).output)

    one, many = ([added_kb(threads) for _ in range(3)] for threads in (1, 101))
    show("with one busy thread", one, "KB", 0)
    show("each further thread", [more / 100 for more in differences(many, one)], "KB", 0)


def heap(rounds: int) -> None:
    """Heap profiles of the Rust workload: CPU time added"""
    hooked: list[Word] = [programs.rust("-lprofrt-heap")]
    sampled = {"default sampling": contestant(hooked, lambda: profiling(mode="heap"))}
    # These far outlast the program alone, so side by side they would not meet the same changes of speed.
    seconds = in_turns(
        rounds,
        {
            "alone": lambda: run(programs.rust()).cpu_seconds,
            "every allocation": lambda: run(*hooked, env=profiling(mode="heap", PROFRT_HEAP_BYTES=1)).cpu_seconds,
            "heaptrack": lambda: run("heaptrack", "-o", "heaptrack.out", programs.rust()).cpu_seconds,
        },
    )
    alone = seconds.pop("alone")
    added = percent_added(rounds, [programs.rust()], sampled)
    added |= {name: percent_more(values, alone) for name, values in seconds.items()}
    for name, values in added.items():
        show(name, values, "%", 1)
    show("every allocation / heaptrack", ratios(added["every allocation"], added["heaptrack"]), "times")


def many_allocations(_: int) -> None:
    """387 million allocations, each recorded"""
    command: list[Word] = [PROGRAMS / "bench_allocations", 387_000_000]
    recorded, peak_mb = run_for_memory(
        *command, env=profiling(mode="heap", PROFRT_HEAP_BYTES=1, LD_PRELOAD=HEAP_PRELOAD)
    )
    counts = run(REPORT, "--format", "folded", "--metric", "alloc-count", "out").output.splitlines()
    show("allocations in the profile", [sum(int(line.rsplit(" ", 1)[1]) for line in counts) / 1e6], "million")
    show("CPU time", [recorded.cpu_seconds], "s", 1)
    show("CPU time unprofiled", [run(*command).cpu_seconds], "s", 1)
    show("peak memory", [peak_mb], "MB", 1)
    show("profile", [size_of(SCRATCH / "out") / 1000], "KB", 0)


def main() -> None:
    usual = [walks, sample, overhead, deep, start, memory, report, formats, wall, heap, many_allocations]
    usual += [proofs, regressions, ring_cost, ring_pause, ring_report, ring_kills, standby_nginx]
    groups = {group.__name__: group for group in [*usual, heap_hour, ring_hour]}
    parser = argparse.ArgumentParser(
        prog="bench/run", description="Each figure is a median, with the middle half's range."
    )
    parser.add_argument("--rounds", type=int, default=11, help="how often to run each program (default: 11)")
    parser.add_argument(
        "groups", nargs="*", metavar="GROUP", help=f"what to measure: {', '.join(groups)} (default: all but the hours)"
    )
    options = parser.parse_args()
    if unknown := set(options.groups) - groups.keys():
        parser.error(f"there is no group {', '.join(sorted(unknown))}; choose from {', '.join(groups)}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    SCRATCH.mkdir(parents=True, exist_ok=True)
    for name in options.groups or [group.__name__ for group in usual]:
        print(groups[name].__doc__)
        sys.stdout.flush()
        groups[name](options.rounds)


if __name__ == "__main__":
    main()
