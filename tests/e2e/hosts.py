"""Building and running the programs in tests/hosts and tests/programs/hosts."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from support import ROOT, Tree, need

FOLDER = ROOT / "tests/hosts"
SOURCES = {path.stem: path for path in sorted(FOLDER.iterdir()) if path.suffix in (".c", ".cpp")}
STATUS = {"die_abort": -signal.SIGABRT, "die_segv": -signal.SIGSEGV, "die_sigkill": -signal.SIGKILL}
FLAGS = ["-I", ROOT, "-Wall", "-Wextra", "-Werror"]
CLOCKS = ["auto", "posix"]
# Options for Tree.run under which a command has no privilege.
UNPRIVILEGED = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}


@dataclass
class Outcome:
    status: int | None  # None after a hang.
    stdout: str
    stderr: str

    def harm(self, name):
        """What went wrong with this run of a host, or nothing."""
        if self.status is None:
            return "hang"
        if (self.status, self.stdout) != (STATUS.get(name, 0), "ok\n"):
            return f"status {self.status}, output {self.stdout!r}, errors {self.stderr!r}"
        return None


def build_host(tree, name, *flags, variant="linked", library_flags=(), **options):
    """The command that runs a host, with the libraries that it loads as arguments."""
    source = SOURCES[name]
    text = source.read_text()

    def library(macro):
        file = f"{name}-{macro.replace('=', '')}.so"
        if not (tree.folder / file).exists():
            tree.build(source, *FLAGS, *library_flags, f"-D{macro}", "-shared", "-fPIC", name=file, link=False)
        return tree.folder / file

    plugin_count = 2 if "-DPLUGIN=2" in text else 1 if "-DPLUGIN" in text else 0
    plugins = [library(f"PLUGIN={number + 1}") for number in range(plugin_count)]
    needed = [library("LIBRARY")] if "-DLIBRARY" in text else []
    return [tree.build(source, *FLAGS, *needed, *flags, name=f"{name}-{variant}", **options), *plugins]


def run_to_the_end(tree, command, env=None, timeout=120):
    """Waits until every process that holds the command's output has ended. After a hang, kills its process group."""
    with subprocess.Popen(
        [str(word) for word in command],
        env=tree.environment(env),
        cwd=tree.folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            stdout, stderr = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            return Outcome(None, "", "")
    return Outcome(process.returncode, stdout, stderr)


def build_program(tree, stem, *flags, **options):
    return tree.build(f"tests/programs/hosts/{stem}.c", *FLAGS, *flags, **options)


@contextlib.contextmanager
def open_to_all(prefix):
    """A tree whose scratch folder any user can reach and write, unlike pytest's."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        tree = Tree(prefix, Path(folder))
        tree.cache = tree.folder / "cache"
        yield tree


def on_small_disk(tree, size, script):
    """Runs a script with a small disk at disk/, in a mount namespace, and copies the disk to profrt-out."""
    (tree.folder / "disk").mkdir()
    unshare = [need("unshare"), "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    mount = f"mount -t tmpfs -o size={size} none disk"
    if tree.run(*unshare, "sh", "-c", mount, status=None).returncode != 0:
        pytest.skip("this user cannot mount a file system in a namespace")
    script = f"{mount} && {script} && cp -r disk profrt-out"
    return tree.profile(
        *unshare, "sh", "-c", script, env={"PROFRT_OUT": tree.folder / "disk", "PROFRT_HZ": 10_000, "PROFRT_QUIET": 1}
    )


def profiles(tree):
    return sorted((tree.folder / "profrt-out").glob("*.profrt"))


def report_json(tree, *arguments):
    return json.loads(tree.report("--format", "json", *arguments).stdout)


def seconds_under(folded, function):
    return folded.weight(lambda frames: function in frames) / 1e6
