"""Running and timing programs, and printing what came of it."""

import ctypes
import os
import shutil
import statistics
import struct
import subprocess
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
PREFIX = BUILD / "prefix"
PROGRAMS = BUILD / "bench"
SCRATCH = PROGRAMS / "scratch"

Word = str | int | Path
Variables = Mapping[str, Word]
# Clears the way for a run, and gives its command and variables.
Contestant = Callable[[], tuple[Sequence[Word], Variables]]


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    output: str


class Child:
    """A command that has been started. Its output waits in scratch files named after `label`."""

    def __init__(self, command: Sequence[Word], env: Variables | None, cwd: Path = SCRATCH, label: str = "last"):
        variables = {name: value for name, value in os.environ.items() if not name.startswith(("PROFRT", "DEBUGINFOD"))}
        variables.update({name: str(value) for name, value in (env or {}).items()})
        self.words = [str(word) for word in command]
        self.output, self.errors = SCRATCH / f"{label}.stdout", SCRATCH / f"{label}.stderr"
        with self.output.open("w") as output, self.errors.open("w") as errors:
            self.start = time.perf_counter()
            self.process = subprocess.Popen(self.words, env=variables, cwd=cwd, stdout=output, stderr=errors)

    def finish(self) -> Run:
        """Waits for its end, and fails with what it said if it fails."""
        _, status, usage = os.wait4(self.process.pid, 0)
        seconds = time.perf_counter() - self.start
        code = self.process.returncode = os.waitstatus_to_exitcode(status)
        if code != 0:
            raise SystemExit(f"{self.words[0]} ended with status {code}:\n{self.errors.read_text(errors='replace')}")
        with self.output.open(errors="replace") as output:
            return Run(seconds, usage.ru_utime + usage.ru_stime, output.read(1 << 24))


def run(*command: Word, env: Variables | None = None, cwd: Path = SCRATCH) -> Run:
    return Child(command, env, cwd).finish()


def run_for_memory(*command: Word, env: Variables | None = None) -> tuple[Run, float]:
    """Also gives its peak resident memory in MB. A direct child's would start from this script's own."""
    settings = [f"{name}={value}" for name, value in (env or {}).items()]
    result = run("time", "--format=%M", "--output=peak", "env", *settings, *command)
    return result, int((SCRATCH / "peak").read_text()) / 1024


def fresh(name: str) -> Path:
    """The path of a scratch folder that does not exist."""
    shutil.rmtree(SCRATCH / name, ignore_errors=True)
    return SCRATCH / name


def profiling(folder: str = "out", mode: str = "cpu", **more: Word) -> dict[str, Word]:
    return {"PROFRT": mode, "PROFRT_QUIET": 1, "PROFRT_OUT": fresh(folder), **more}


def size_of(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.iterdir() if file.is_file())


def rotated(names: Iterable[str], steps: int) -> list[str]:
    queue = deque(names)
    queue.rotate(-steps)
    return list(queue)


def in_turns(rounds: int, contestants: Mapping[str, Callable[[], float]]) -> dict[str, list[float]]:
    """Measures each once a round, in an order that rotates, so that the machine's moods fall on all alike."""
    results: dict[str, list[float]] = {name: [] for name in contestants}
    for number in range(rounds):
        for name in rotated(contestants, number):
            results[name].append(contestants[name]())
    return results


def ask_for_slices(milliseconds: int) -> bool:
    """Sets how long this process and its children run before another has a turn; 0 is the kernel's own choice.
    Returns whether the kernel agreed, which takes Linux 6.12."""
    sched_setattr, sched_getattr = 314, 315
    layout = struct.Struct("IIQiIQQQ")
    wanted = layout.pack(layout.size, os.SCHED_OTHER, 0, os.nice(0), 0, milliseconds * 1_000_000, 0, 0)
    granted = ctypes.create_string_buffer(layout.size)
    libc = ctypes.CDLL(None)
    libc.syscall(sched_setattr, 0, wanted, 0)
    libc.syscall(sched_getattr, 0, granted, layout.size, 0)
    return granted.raw == wanted


@contextmanager
def sharing_one_processor() -> Iterator[None]:
    processors = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(processors)})
    # Much shorter, and a sample would often find the caches filled by another contestant.
    if not ask_for_slices(25):
        print("  This kernel keeps to its own time slice, so overheads will read high.")
    try:
        yield
    finally:
        ask_for_slices(0)
        os.sched_setaffinity(0, processors)


def side_by_side(rounds: int, contestants: Mapping[str, Contestant]) -> dict[str, list[float]]:
    """The CPU seconds of each, when all run at once on one processor.

    A shared machine's speed changes by several percent from one second to the next. Here the scheduler makes the
    contestants take short turns, so each meets the same changes.
    """
    results: dict[str, list[float]] = {name: [] for name in contestants}
    with sharing_one_processor():
        for number in range(rounds):
            ready = {name: contestants[name]() for name in rotated(contestants, number)}
            with ExitStack() as running:
                children = {name: Child(*ready[name], label=str(place)) for place, name in enumerate(ready)}
                # If one fails, the others are still waited for.
                for child in children.values():
                    running.enter_context(child.process)
                for name, child in children.items():
                    results[name].append(child.finish().cpu_seconds)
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
