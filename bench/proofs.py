"""`profrt lean` beside plain `lean`, and beside Lean's own profiler."""

import json
import re
from collections import Counter
from pathlib import Path

from harness import PREFIX, Word, fresh, percent_more, run, show
from programs import SOURCES, lean_variables

REPORT = PREFIX / "bin/profrt-report"
LIBRARY_FILE = "src/lean/Std/Tactic/BVDecide/LRAT/Internal/Formula/RatAddSound.lean"
# In one thread, a command's elapsed time is all of its work and no other's.
OWN_PROFILER = ["-DElab.async=false", "-Dtrace.profiler=true", "--json"]


def profiled(file: Path, *options: str) -> list[Word]:
    return [PREFIX / "bin/profrt", "lean", "-o", fresh("out"), file, *options]


def seconds_by_line() -> Counter[int]:
    """Of the last profile, by the line of each declaration."""
    report = json.loads(run(REPORT, "--format", "json", "out").output)
    declared = [function for function in report["functions"] if function["module"] == "[lean file]"]
    return Counter({function["line"]: function["total"] / 1e9 for function in declared})


def compare_with_own_profiler(file: Path) -> None:
    messages = run(*profiled(file, *OWN_PROFILER), env=lean_variables()).output
    ours = seconds_by_line()
    theirs: dict[int, float] = {}
    for message in (json.loads(line) for line in messages.splitlines() if line.startswith("{")):
        if found := re.match(r"\[Elab.command\] \[([\d.]+)\]", message["data"]):
            # A command starts with its comment and its options, before the line of its name.
            line = min(line for line in ours if line >= message["pos"]["line"])
            theirs[line] = max(theirs.get(line, 0), float(found[1]))
    for line, seconds in sorted(theirs.items()):
        if seconds > 0.05 * sum(theirs.values()):
            show(f"line {line}: profrt / Lean's profiler, in the same run", [ours[line] / seconds], "times")


def proofs(rounds: int) -> None:
    """Checking Lean files"""
    toolchain = Path(run("lean", "--print-prefix", env=lean_variables()).output.strip())
    for file in [SOURCES / "Proofs.lean", toolchain / LIBRARY_FILE]:
        print(f" {file.name}")
        compare_with_own_profiler(file)
        plain, whole, checking = [], [], []
        for _ in range(min(rounds, 5)):
            plain.append(run("lake", "env", "lean", file, env=lean_variables()).seconds)
            whole.append(run(*profiled(file), env=lean_variables()).seconds)
            checking.append(whole[-1] - run(REPORT, "out").seconds)
        show("lake env lean", plain, "s")
        show("profrt lean: elapsed time added", percent_more(whole, plain), "%", 1)
        show("the same without the report that follows", percent_more(checking, plain), "%", 1)
