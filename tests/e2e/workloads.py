"""The Rust and Lean programs of tests/workloads, linked with the installed runtime and built once for all tests.

tree.profile(workloads.rust(tree), "50")        # half the work
tree.profile(workloads.lean(tree), "interp")    # one phase
"""

import fcntl
import hashlib
import json
import shutil
from contextlib import contextmanager

from support import ROOT, lean_env, need

SOURCES = ROOT / "tests/workloads"
BUILT = ROOT / "build/workloads"
LEAN_PROJECT = BUILT / "lean"


def rust(tree):
    """The Rust workload, built with debug info and -lprofrt alone."""
    rustc = need("rustc")
    source = SOURCES / "workload.rs"
    program = BUILT / "rust/workload"
    with _freshness(tree, program, [source]) as fresh:
        if not fresh:
            tree.run(rustc, "--edition=2021", "-O", "-g", source, "-o", program, *tree.link_flags)
    return program


def lean(tree):
    """The Lean workload, built with -lprofrt alone. Its Lake project, Dump.lean included, is in LEAN_PROJECT."""
    env = lean_env()
    sources = sorted(path for path in (SOURCES / "lean").iterdir() if path.is_file())
    program = LEAN_PROJECT / ".lake/build/bin/workload"
    with _freshness(tree, program, sources) as fresh:
        if not fresh:
            for source in sources:
                shutil.copy(source, LEAN_PROJECT)
            lakefile = LEAN_PROJECT / "lakefile.toml"
            flags = json.dumps([str(flag) for flag in tree.link_flags])
            lakefile.write_text(f"moreLinkArgs = {flags}\n{lakefile.read_text()}")
            tree.run("lake", "build", env=env, cwd=LEAN_PROJECT)
    return program


@contextmanager
def _freshness(tree, program, sources):
    """Says whether the program was built from these sources and this runtime, and removes it if not.

    Lake does not relink when a library changes, but does when its output is gone.
    """
    digest = hashlib.sha256()
    for path in [*sources, *sorted((tree.prefix / "lib").glob("*profrt*.[ao]"))]:
        digest.update(path.read_bytes())
    program.parent.mkdir(parents=True, exist_ok=True)
    stamp = program.with_suffix(".inputs")
    with open(program.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        fresh = program.exists() and stamp.exists() and stamp.read_text() == digest.hexdigest()
        if not fresh:
            program.unlink(missing_ok=True)
        yield fresh
        stamp.write_text(digest.hexdigest())
