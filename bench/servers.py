"""What the modes cost in programs that run for long."""

import ctypes
import os
import re
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from harness import PREFIX, PROGRAMS, SCRATCH, Variables, Word, in_turns, percent_more, profiling, run, show

PRELOAD = PREFIX / "lib/libprofrt-preload.so"
HEAP_PRELOAD = PREFIX / "lib/libprofrt-heap-preload.so"


@contextmanager
def running(command: Sequence[Word], env: Variables) -> Iterator[int]:
    """Gives the pid."""
    words = ["env", *(f"{name}={value}" for name, value in env.items()), *map(str, command)]
    with subprocess.Popen(words, cwd=SCRATCH, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        try:
            yield process.pid
        finally:
            process.terminate()


def cpu_seconds(pid: int) -> float:
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock))
    return time.clock_gettime(clock.value)


def serve(name: str, pid: int, pipelined: int) -> float:
    """The server's CPU seconds for a fixed number of requests."""
    before = cpu_seconds(pid)
    requests = ["-t", "set,get", "-r", 100_000, "-n", 20_000 * min(pipelined, 5), "-P", pipelined]
    run(
        "taskset",
        "-c",
        min(os.sched_getaffinity(0)),
        "redis-benchmark",
        "-s",
        f"{name}.sock",
        "-q",
        *map(str, requests),
    )
    return cpu_seconds(pid) - before


def wall(rounds: int) -> None:
    """Wall-clock mode"""
    modes: dict[str, Variables] = {"alone": {}, "again": {}}
    modes |= {mode: profiling(mode, mode, LD_PRELOAD=PRELOAD) for mode in ("cpu", "wall")}
    with ExitStack() as servers:
        pids = {}
        for name, env in modes.items():
            command: list[Word] = ["redis-server", "--port", 0, "--unixsocket", f"{name}.sock", "--save", ""]
            pids[name] = servers.enter_context(running(["taskset", "-c", max(os.sched_getaffinity(0)), *command], env))
        # A server is profiled for long, and wall-clock mode looks more often in its first seconds.
        time.sleep(6)
        for pipelined in (1, 16):
            turns = {name: partial(serve, name, pid, pipelined) for name, pid in pids.items()}
            seconds = in_turns(4 * rounds, turns)
            for name, title in [("wall", "wall"), ("cpu", "cpu"), ("again", "nothing (the method's error)")]:
                added = percent_more(seconds[name], seconds["alone"])
                show(f"Redis, {pipelined} requests at a time: {title}", added, "%", 1)
    idle = [
        run(PROGRAMS / "bench_idle_threads", 1000, env=profiling("out", "wall", LD_PRELOAD=PRELOAD)) for _ in range(3)
    ]
    show("1,000 idle threads", [float(each.output) for each in idle], "% of a core")


def anonymous_mb(pid: int) -> float:
    return sum(map(int, re.findall(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()))) / 1024


def megabytes_on_disk(folder: Path) -> float:
    """The end of a file that is being written is a hole."""
    return sum(file.stat().st_blocks for file in folder.iterdir()) * 512 / 1e6


def heap_hour(_: int) -> None:
    """A heap profile of an hour"""
    command = [PROGRAMS / "bench_steady_heap"]
    with ExitStack() as programs:
        alone = programs.enter_context(running(command, {}))
        pids = {}
        for name, sampling in [("default", 524288), ("exact", 1)]:
            env = profiling(name, "heap", PROFRT_HEAP_BYTES=sampling, LD_PRELOAD=HEAP_PRELOAD)
            pids[name] = programs.enter_context(running(command, env))
        start = time.monotonic()
        for minutes in (1, 10, 30, 60):
            time.sleep(start + 60 * minutes - time.monotonic())
            for name, pid in pids.items():
                show(f"{name}, minute {minutes}: memory added", [anonymous_mb(pid) - anonymous_mb(alone)], "MB", 1)
                show(f"{name}, minute {minutes}: profile", [megabytes_on_disk(SCRATCH / name)], "MB", 1)
