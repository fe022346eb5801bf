"""How often `profrt compare` is wrong on this machine."""

import os
import subprocess

from harness import PREFIX, PROGRAMS, SCRATCH, fresh, show

TRIALS = 20
WORK = 400


def regressions(_: int) -> None:
    """profrt compare --fail-over 10: trials of 20 that fail"""
    program = PROGRAMS / "bench_mixed_work"
    for title, work in [("unchanged", WORK), ("25% more work", WORK * 5 // 4)]:
        failures = 0
        for _ in range(TRIALS):
            command = [PREFIX / "bin/profrt", "compare", "--fail-over", 10, "-o", fresh("out"), "--", program, WORK]
            words = [str(word) for word in [*command, "--vs", program, work]]
            result = subprocess.run(
                words, cwd=SCRATCH, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True
            )
            if result.returncode not in (0, 3):
                raise SystemExit(result.stderr)
            failures += result.returncode == 3
        show(title, [failures], "", 0)
