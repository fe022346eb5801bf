"""Building, running and reporting with an installed tree."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "profrt"
# Options for a report that reads no debug package. It is quicker, and names what a user who has none would see.
OWN_NAMES = ("--debug-dir", ROOT / "tests/profiles")
# A function with no name, alone or after the function that led to it.
NAMELESS = re.compile(r"\+0x[0-9a-f]+\)?$")


def need(program):
    """The path of a program, or a skip that names it."""
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


def lean_env():
    """Variables under which `lake` and `lean` run. Lean's folder shadows the C compiler, so only Lean gets them."""
    if shutil.which("lake"):
        return {}
    if not (CACHE / "lean/bin/lake").exists():
        pytest.skip("Lean is not installed")
    return {"PATH": f"{CACHE / 'lean/bin'}:{os.environ['PATH']}"}


class Folded:
    """Folded output: `stacks` is a list of (frames from the root, weight)."""

    def __init__(self, text):
        lines = (line.rsplit(" ", 1) for line in text.split("\n") if line)
        self.stacks = [(stack.split(";"), int(weight)) for stack, weight in lines]
        self.total = sum(weight for _, weight in self.stacks)

    def weight(self, wanted):
        return sum(weight for frames, weight in self.stacks if wanted(frames))

    def share(self, wanted):
        return self.weight(wanted) / self.total

    def share_under(self, pattern):
        """The share of stacks with a frame that matches."""
        regex = re.compile(pattern)
        return self.share(lambda frames: any(regex.search(frame) for frame in set(frames)))

    def nameless_share(self):
        """The share of stacks that end in a function with no name."""
        return self.share(lambda frames: NAMELESS.search(frames[-1]))

    def whole_share(self):
        """Of the time that was sampled, the share whose stack reached its thread's entry."""
        sampled = self.weight(lambda frames: frames != ["[unsampled]"])
        return 1 - self.weight(lambda frames: frames[0].startswith("[incomplete")) / sampled


class Tree:
    """An installed tree and a scratch folder to use it in."""

    def __init__(self, prefix, folder):
        self.prefix = prefix
        self.folder = folder
        self.cache = folder.with_name(f"{folder.name}-cache")
        self.link_flags = ["-L", prefix / "lib", "-lprofrt"]

    def environment(self, extra=None):
        env = {name: value for name, value in os.environ.items() if not name.startswith(("PROFRT", "DEBUGINFOD"))}
        env["XDG_CACHE_HOME"] = str(self.cache)
        env.update({name: str(value) for name, value in (extra or {}).items()})
        env["PATH"] = f"{self.prefix / 'bin'}:{env['PATH']}"
        return env

    def run(self, *command, env=None, status=0, cwd=None, timeout=600, **options):
        """Runs a command in the scratch folder and checks its exit status, unless that is None."""
        result = subprocess.run(
            [str(word) for word in command],
            env=self.environment(env),
            cwd=cwd or self.folder,
            capture_output=True,
            text=True,
            errors="surrogateescape",
            timeout=timeout,
            **options,
        )
        assert status in (None, result.returncode), f"{command}: {result.returncode}\n{result.stdout}{result.stderr}"
        return result

    def build(self, source, *flags, compiler=None, name=None, link=True):
        """Compiles one C or C++ file, given by its path from the project's root or an absolute one."""
        source = ROOT / source
        program = self.folder / (name or source.stem)
        compiler = compiler or ("gcc" if source.suffix == ".c" else "g++")
        common = ["-O2", "-g", "-pthread", "-I", self.prefix / "include"]
        self.run(need(compiler), *common, source, "-o", program, *flags, *(self.link_flags if link else []))
        return program

    def profile(self, *command, env=None, **options):
        """Runs a linked program with profiling on."""
        return self.run(*command, env={"PROFRT": "1", **(env or {})}, **options)

    def report(self, *arguments, **options):
        return self.run("profrt-report", *arguments, **options)

    def forget_names(self):
        """Removes the names that reports have kept."""
        for folder in [self.cache / "profrt/names", *self.folder.glob("*/.names")]:
            shutil.rmtree(folder)

    def folded(self, *arguments, **options):
        return Folded(self.report("--format", "folded", *arguments, **options).stdout)
