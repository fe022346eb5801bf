"""Runs each host many times at a high rate, and reports hangs and crashes. scripts/soak starts this."""

import argparse
import os
import re
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hosts import CLOCKS, SOURCES, build_host, run_to_the_end
from support import Tree


def parse_options():
    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__.split(" scripts/")[0])
    parser.add_argument("--count", type=int, default=20, help="runs of each host on each clock (default 20)")
    parser.add_argument("--filter", default="", metavar="REGEX", help="only hosts with a matching name")
    parser.add_argument("--mode", choices=["cpu", "wall", "heap"], default="cpu")
    parser.add_argument("--hz", type=int, default=10_000, help="sampling rate (default 10000)")
    parser.add_argument("--timeout", type=int, default=60, help="seconds after which a run has hung (default 60)")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="hosts at once (default: one a core)")
    options = parser.parse_args()
    options.hosts = [name for name in SOURCES if re.search(options.filter, name)]
    if not options.hosts or options.count < 1:
        parser.error(f"nothing to run: --count must be positive, and --filter must match one of {', '.join(SOURCES)}")
    return options


def soak(name, options):
    """What went wrong, with one entry for each run that failed."""
    failures = []
    with tempfile.TemporaryDirectory() as folder:
        tree = Tree(Path(os.environ["PROFRT_PREFIX"]).resolve(), Path(folder))
        command = build_host(tree, name, *(["-lprofrt-heap"] if options.mode == "heap" else []))
        variables = {"PROFRT": options.mode, "PROFRT_HZ": options.hz, "PROFRT_HEAP_BYTES": 1, "PROFRT_QUIET": 1}
        variables["EXTRA_THREADS"] = int(options.mode == "wall")
        for clock in CLOCKS * options.count:
            harm = run_to_the_end(tree, command, {"PROFRT_CLOCK": clock, **variables}, options.timeout).harm(name)
            report = tree.report("--format", "folded", status=None)
            # Some hosts allocate nothing.
            if not harm and report.returncode != 0 and "allocated too little" not in report.stderr:
                harm = f"no readable profile: {report.stderr}"
            if harm:
                failures.append(f"{clock}: {harm}")
            shutil.rmtree(tree.folder / "profrt-out", ignore_errors=True)
    return failures


def main():
    options = parse_options()
    runs = options.count * len(CLOCKS)
    failed = hung = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        results = pool.map(lambda name: soak(name, options), options.hosts)
        for name, failures in zip(options.hosts, results, strict=True):
            print(f"{name:26} {runs - len(failures)}/{runs}", *failures, sep="\n  ", flush=True)
            failed += len(failures)
            hung += sum(failure.endswith(": hang") for failure in failures)
    print(f"{runs * len(options.hosts)} runs at {options.hz} Hz: {hung} hung, {failed - hung} crashed or went wrong")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
