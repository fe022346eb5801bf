"""Leaving profrt on: what PROFRT_KEEP and PROFRT=standby cost, and how they bear up in Redis and nginx."""

import json
import os
import random
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from datetime import UTC, datetime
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
    fresh,
    in_turns,
    percent_more,
    profiling,
    ratios,
    run,
    show,
    side_by_side,
)
from servers import HEAP_PRELOAD, PRELOAD, anonymous_mb, cpu_seconds, running, serve

REPORT = PREFIX / "bin/profrt-report"
TITLES = {
    "ring": "PROFRT_KEEP, cpu,heap",
    "ring-cpu": "PROFRT_KEEP, cpu",
    "standby": "standby",
    "standby-heap": "standby, with the heap's hooks",
    "again": "nothing (the method's error)",
}


def variables(name: str) -> Variables:
    """A ring of ten seconds begins a file each second, 60 times as often as one of hours."""
    if name in ("alone", "again"):
        return {}
    if name.startswith("standby"):
        return {"PROFRT": "standby", "LD_PRELOAD": HEAP_PRELOAD if name.endswith("heap") else PRELOAD}
    modes, preload = ("cpu", PRELOAD) if name.endswith("cpu") else ("cpu,heap", HEAP_PRELOAD)
    return {
        "PROFRT": modes,
        "PROFRT_KEEP": "10s",
        "PROFRT_QUIET": 1,
        "PROFRT_OUT": SCRATCH / name,
        "LD_PRELOAD": preload,
    }


def redis(name: str) -> list[Word]:
    return ["redis-server", "--port", 0, "--unixsocket", f"{name}.sock", "--save", ""]


def ring_cost(rounds: int) -> None:
    """CPU time that a ring and standby add"""
    names = ["alone", *TITLES]
    workload = programs.rust()

    def contestant(name: str) -> Contestant:
        return lambda: ([workload], variables(name))

    seconds = side_by_side(rounds, {name: contestant(name) for name in names})
    for name, title in TITLES.items():
        show(f"Rust: {title}", percent_more(seconds[name], seconds["alone"]), "%", 1)
    with ExitStack() as servers:
        pinned: list[Word] = ["taskset", "-c", max(os.sched_getaffinity(0))]
        pids = {name: servers.enter_context(running([*pinned, *redis(name)], variables(name))) for name in names}
        time.sleep(1)
        seconds = in_turns(4 * rounds, {name: partial(serve, name, pid, 16) for name, pid in pids.items()})
    for name, title in TITLES.items():
        show(f"Redis, 16 requests at a time: {title}", percent_more(seconds[name], seconds["alone"]), "%", 1)


def ring_pause(_: int) -> None:
    """The longest that a ring holds up a thread, in each second"""
    for live_gb in (0, 1, 8):
        longest = {}
        one_file: Variables = {"PROFRT_HZ": 100, "PROFRT_CLOCK": "posix"}
        ring: Variables = {"PROFRT_KEEP": "3s"}
        for name, keep in [("one file", one_file), ("ring", ring)]:
            env = profiling("out", "cpu,heap", LD_PRELOAD=HEAP_PRELOAD, PROFRT_HEAP_BYTES=2 << 20, **keep)
            # The first second has the first sample of each module.
            longest[name] = [
                float(line) for line in run(PROGRAMS / "bench_pauses", 12, live_gb, env=env).output.split()
            ][1:]
            show(f"{live_gb} GB live, {name}", longest[name], "µs", 0)
        show(f"{live_gb} GB live, the worst in the ring", [max(longest["ring"])], "µs", 0)


def repeat_ring(chunk: Path, name: str, minutes: int) -> Path:
    """A folder in which links to `chunk` stand for the minutes before it. A report that opened them would be wrong."""
    folder = fresh(name)
    shutil.copytree(chunk.parent, folder)
    stem, start = chunk.stem.rsplit("-t", 1)
    for minute in range(1, minutes):
        os.link(folder / chunk.name, folder / f"{stem}-t{int(start) - 60_000_000 * minute}.profrt")
    return folder


def ring_report(rounds: int) -> None:
    """A report of the last file of a ring"""
    run(programs.rust(), env=profiling("minute", PROFRT_KEEP="6h", PROFRT_HZ=3000, LD_PRELOAD=PRELOAD))
    [chunk] = (SCRATCH / "minute").glob("*.profrt")
    start = moment(int(chunk.stem.rsplit("-t", 1)[1]) / 1e6 + 0.001)
    folders = {name: repeat_ring(chunk, name, minutes) for name, minutes in [("hour", 60), ("day", 1440)]}

    def report(folder: Path) -> float:
        return run(REPORT, folder, "--from", start).seconds

    seconds = in_turns(3 * rounds, {name: partial(report, folder) for name, folder in folders.items()})
    show("from an hour's folder", seconds["hour"], "s", 3)
    show("from a day's, against that", ratios(seconds["day"], seconds["hour"]), "times")


def moment(unix_seconds: float) -> str:
    return datetime.fromtimestamp(unix_seconds, UTC).isoformat()


def folder_mb(folder: Path) -> float:
    return int(run("du", "--bytes", "--summarize", folder).output.split()[0]) / 2**20


def load_redis(name: str, seconds: float) -> None:
    """Bursts of requests, with pauses. The number of keys soon stops growing."""
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        run(
            "redis-benchmark",
            "-s",
            f"{name}.sock",
            "-q",
            "-t",
            "set,get,sadd",
            "-r",
            50_000,
            "-d",
            500,
            "-n",
            16_000,
            "-P",
            16,
        )
        time.sleep(1)


def ring_hour(_: int) -> None:
    """Redis for an hour, with a ring of ten minutes and 16 MB"""
    env = profiling("hour-ring", "cpu,heap", PROFRT_KEEP="10m", PROFRT_MAX_MB=16, LD_PRELOAD=HEAP_PRELOAD)
    folder = Path(str(env["PROFRT_OUT"]))
    kernel = reported = largest_mb = 0.0
    with running(redis("hour"), env) as pid:
        time.sleep(1)
        start, start_cpu = time.time(), cpu_seconds(pid)
        for window in range(1, 13):
            for _ in range(30):
                load_redis("hour", 9.5)
                largest_mb = max(largest_mb, folder_mb(folder))
            end, end_cpu = time.time(), cpu_seconds(pid)
            report = run(REPORT, folder, "--format=json", "--from", moment(start), "--to", moment(end))
            reported += json.loads(report.output)["total"] / 1e9
            kernel += end_cpu - start_cpu
            start, start_cpu = end, end_cpu
            print(
                f"  window {window}: {len(list(folder.glob('*.profrt')))} files, at most {largest_mb:.1f} MB; "
                f"{anonymous_mb(pid):.1f} MB of memory, {len(os.listdir(f'/proc/{pid}/fd'))} descriptors, "
                f"{len(Path(f'/proc/{pid}/maps').read_text().splitlines())} mappings; "
                f"{reported:.2f} s reported of {kernel:.2f} s",
                flush=True,
            )
    show("the windows, against the kernel's CPU time", percent_more([reported], [kernel]), "%")


def ring_kills(rounds: int) -> None:
    """Redis under load, killed at random moments"""
    env = profiling("killed", "cpu,heap", PROFRT_KEEP="10s", LD_PRELOAD=HEAP_PRELOAD)
    load = ["redis-benchmark", "-s", "killed.sock", "-q", "-l", "-t", "set", "-r", "50000", "-P", "16"]
    complaints = 0
    for _ in range(2 * rounds):
        with running(redis("killed"), env) as pid:
            time.sleep(0.2)
            with subprocess.Popen(load, cwd=SCRATCH, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as clients:
                time.sleep(random.uniform(0.7, 1.3))
                os.kill(pid, signal.SIGKILL)
                clients.kill()
        for metric in ("cpu", "live-bytes"):
            run(REPORT, env["PROFRT_OUT"], "--metric", metric)
            complaints += len(re.findall("damaged|cut short", (SCRATCH / "last.stderr").read_text()))
    show(f"files that did not read whole, in {2 * rounds} kills", [complaints], digits=0)


def standby_nginx(_: int) -> None:
    """A hundred recordings of nginx and its workers, under load"""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (SCRATCH / "nginx.conf").write_text(
        "daemon off; pid nginx.pid; error_log nginx.log; worker_processes 2; events {} http { access_log off; "
        + "".join(f"{kind}_temp_path nginx-temp; " for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        + f"server {{ listen 127.0.0.1:{port}; keepalive_requests 20; return 200 hello; }} }}"
    )
    nginx: list[Word] = [PREFIX / "bin/profrt", "record", "--standby", "--", "nginx", "-p", SCRATCH, "-c", "nginx.conf"]
    wrk = ["wrk", "--threads=1", "--connections=8", "--duration=10m", "--timeout=5s", f"http://127.0.0.1:{port}/"]
    with running([*nginx, "-e", "nginx.log"], {"PATH": f"{os.environ['PATH']}:/usr/sbin"}) as pid:
        time.sleep(1)
        whole = 0
        with subprocess.Popen(wrk, stdout=subprocess.PIPE, text=True) as load:
            try:
                for number in range(100):
                    mode = ["cpu", "wall", "heap"][number % 3]
                    folder = fresh("asked")
                    asking: list[Word] = ["record", "-p", pid, "-d", "0.2s", "--mode", mode, "-o", folder]
                    run(PREFIX / "bin/profrt", *asking, env={"PROFRT_HEAP_BYTES": 65536})
                    report = json.loads(run(REPORT, folder, "--format=json").output)
                    whole += len(report["processes"]) == 3 and report["trust"]["samples"] > 0
            finally:
                load.send_signal(signal.SIGINT)
            summary = load.communicate()[0]
    show("recordings with samples and all three processes", [whole], digits=0)
    sys.stdout.writelines(f"{line}\n" for line in summary.splitlines() if "requests in" in line)
    failures = re.findall(r"(?:connect|read|write|timeout|responses:) (\d+)", summary)
    show("failed requests", [sum(map(int, failures))], digits=0)
