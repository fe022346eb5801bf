"""How large profiles are, and how long their reports take."""

from collections import defaultdict
from functools import partial

import programs
from harness import (
    PREFIX,
    PROGRAMS,
    SCRATCH,
    Word,
    fresh,
    in_turns,
    profiling,
    ratios,
    run,
    run_for_memory,
    show,
    size_of,
)

REPORT = PREFIX / "bin/profrt-report"
PERF_RECORD = ["perf", "record", "-q", "--no-buildid-cache", "-e", "cpu-clock:u", "-F", "1033", "--call-graph", "dwarf"]
FORMATS = ["text", "tree", "folded", "json", "svg", "html", "pprof", "speedscope", "firefox", "saved"]


def report(rounds: int) -> None:
    """Profiles and reports"""
    for title, program, ours, theirs in [
        ("Rust", programs.rust(), "folded", "--inline"),
        ("Lean", programs.lean(), "text", "--no-inline"),
    ]:
        run(program, env=profiling("recorded"))
        run(*PERF_RECORD, "-o", "recorded.data", program)
        size = size_of(SCRATCH / "recorded")
        show(f"{title}: profile", [size / 1000], "KB", 0)
        show(f"{title}: perf's profile / ours", [(SCRATCH / "recorded.data").stat().st_size / size], "times", 0)
        commands: dict[str, list[Word]] = {
            "profrt": [REPORT, "--format", ours, "recorded"],
            "perf": ["perf", "script", "-i", "recorded.data", theirs],
        }
        seconds = in_turns(min(rounds, 5), {name: partial(seconds_of, command) for name, command in commands.items()})
        show(f"{title}: {ours} report", seconds["profrt"], "s")
        show(f"{title}: perf script {theirs} / that", ratios(seconds["perf"], seconds["profrt"]), "times")

    for millions, changing, stacks in [(1, 3, "32,768"), (10, 3, "32,768"), (1, 10, "as many")]:
        run(PROGRAMS / "bench_write_profile", fresh("large"), millions * 1_000_000, changing)
        runs = [run_for_memory(REPORT, "large") for _ in range(3)]
        show(f"text report of {millions} million samples in {stacks} stacks", [one.seconds for one, _ in runs], "s")
        show("  its peak memory", [peak_mb for _, peak_mb in runs], "MB", 0)
    fresh("large")


def seconds_of(command: list[Word]) -> float:
    return run(*command).seconds


def formats(rounds: int) -> None:
    """Each format, from 100,000 distinct stacks to a million"""
    sizes = {"smaller": 100_000, "larger": 1_000_000}
    for name, stacks in sizes.items():
        run(PROGRAMS / "bench_write_profile", fresh(name), stacks, 10)
    for kind in FORMATS:
        seconds: dict[str, list[float]] = defaultdict(list)
        peak_mb: dict[str, list[float]] = defaultdict(list)
        for name in [*sizes] * min(rounds, 3):
            result, peak = run_for_memory(REPORT, "--format", kind, "-o", "written", name)
            seconds[name].append(result.seconds)
            peak_mb[name].append(peak)
        show(f"{kind}: a million stacks", seconds["larger"], "s", 1)
        show("  over the time for 100,000", ratios(seconds["larger"], seconds["smaller"]), "times", 1)
        show("  peak memory", peak_mb["larger"], "MB", 0)
        show("  over that for 100,000", ratios(peak_mb["larger"], peak_mb["smaller"]), "times", 1)
    for name in sizes:
        fresh(name)
    (SCRATCH / "written").unlink()
