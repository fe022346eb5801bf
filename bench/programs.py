"""The two workloads of tests/workloads, linked with the installed runtime."""

import functools
import json
import os
import shutil
from pathlib import Path

from harness import PREFIX, ROOT, SCRATCH, Word, run

SOURCES = ROOT / "tests/workloads"
LINK = ["-L", str(PREFIX / "lib"), "-lprofrt"]


@functools.cache
def rust(*more_flags: str) -> Path:
    program = SCRATCH / f"rust{''.join(more_flags)}"
    run("rustc", "--edition=2021", "-O", "-g", SOURCES / "workload.rs", "-o", program, *LINK, *more_flags)
    return program


def lean_variables() -> dict[str, Word]:
    if shutil.which("lake"):
        return {}
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    return {"PATH": f"{cache / 'profrt/lean/bin'}:{os.environ['PATH']}"}


@functools.cache
def lean() -> Path:
    project = SCRATCH / "lean"
    shutil.copytree(SOURCES / "lean", project, dirs_exist_ok=True)
    lakefile = project / "lakefile.toml"
    lakefile.write_text(f"moreLinkArgs = {json.dumps(LINK)}\n{lakefile.read_text()}")
    program = project / ".lake/build/bin/workload"
    # Lake does not relink when a library changes.
    program.unlink(missing_ok=True)
    run("lake", "build", env=lean_variables(), cwd=project)
    return program


@functools.cache
def hello(linked: bool) -> Path:
    source = SCRATCH / "hello.c"
    source.write_text('#include <stdio.h>\nint main(void) { return puts("hello") < 0; }\n')
    program = SCRATCH / ("hello-linked" if linked else "hello")
    run("cc", "-O2", source, "-o", program, *(LINK if linked else []))
    return program
