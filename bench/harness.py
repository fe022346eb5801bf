"""Running and timing programs, and printing what came of it."""

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
PREFIX = BUILD / "prefix"
PROGRAMS = BUILD / "bench"
SCRATCH = PROGRAMS / "scratch"

Word = str | int | Path
Variables = Mapping[str, Word]


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    peak_kb: int
    output: str


def run(*command: Word, env: Variables | None = None, cwd: Path = SCRATCH) -> Run:
    """Runs a command to its end, and fails with what it said if it fails."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith(("PROFRT", "DEBUGINFOD"))}
    variables.update({name: str(value) for name, value in (env or {}).items()})
    with open(SCRATCH / "stdout", "w+", errors="replace") as output, open(SCRATCH / "stderr", "w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen([str(word) for word in command], env=variables, cwd=cwd, stdout=output, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            errors.seek(0)
            raise SystemExit(f"{command[0]} ended with status {child.returncode}:\n{errors.read()}")
        output.seek(0)
        return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, output.read(1 << 24))


def fresh(name: str) -> Path:
    """The path of a scratch folder that does not exist."""
    shutil.rmtree(SCRATCH / name, ignore_errors=True)
    return SCRATCH / name


def profiling(folder: str = "out", mode: str = "cpu", **more: Word) -> dict[str, Word]:
    return {"PROFRT": mode, "PROFRT_QUIET": 1, "PROFRT_OUT": fresh(folder), **more}


def size_of(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.iterdir())


def in_turns(rounds: int, contestants: Mapping[str, Callable[[], float]]) -> dict[str, list[float]]:
    """Measures each once a round, in an order that rotates, so that the machine's moods fall on all alike."""
    results: dict[str, list[float]] = {name: [] for name in contestants}
    names = list(contestants)
    for number in range(rounds):
        for name in names[number % len(names) :] + names[: number % len(names)]:
            results[name].append(contestants[name]())
    return results


def paired(operation: Callable[[float, float], float], left: Sequence[float], right: Sequence[float]) -> list[float]:
    return [operation(one, other) for one, other in zip(left, right, strict=True)]


def ratios(left: Sequence[float], right: Sequence[float]) -> list[float]:
    return paired(lambda one, other: one / other, left, right)


def differences(left: Sequence[float], right: Sequence[float]) -> list[float]:
    return paired(lambda one, other: one - other, left, right)


def percent_more(left: Sequence[float], right: Sequence[float]) -> list[float]:
    return [100 * (ratio - 1) for ratio in ratios(left, right)]


def show(label: str, values: Sequence[float], unit: str = "", digits: int = 2) -> None:
    """Prints the median, and the range of the middle half."""
    spread = ""
    if len(values) > 1:
        low, _, high = statistics.quantiles(values, n=4, method="inclusive")
        spread = f"  ({low:.{digits}f} to {high:.{digits}f})"
    print(f"  {label:<62}{statistics.median(values):>12.{digits}f} {unit}{spread}", flush=True)
