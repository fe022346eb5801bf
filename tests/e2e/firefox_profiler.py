"""The Firefox Profiler's own loader and call tree, through its makers' command-line package."""

import json
import re
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from browser import node_package
from support import need

SESSION = "test"
PATIENCE_SECONDS = 120


class Profiler:
    def __init__(self, command, env):
        self.command = command
        self.env = env

    def ask(self, *words):
        command = [*self.command, *words, "--session", SESSION, "--json"]
        result = subprocess.run(command, env=self.env, capture_output=True, encoding="utf-8", timeout=PATIENCE_SECONDS)
        assert result.returncode == 0, result.stdout + result.stderr
        return json.loads(result.stdout)

    def threads(self):
        """In the order of the file."""
        return self.ask("thread", "list", "--sort", "index", "--limit", "0")["threads"]

    def call_tree(self, thread="t-0", idle=True):
        """Each node by its path of names from the root."""
        options = ["--thread", thread, "--max-lines", "1000000", *(["--include-idle"] if idle else [])]
        pending = [((), self.ask("thread", "samples-top-down", *options)["regularCallTree"])]
        nodes = {}
        while pending:
            path, node = pending.pop()
            assert "childrenTruncated" not in node
            pending += [((*path, child["name"]), child) for child in node["children"]]
            if path:
                assert nodes.setdefault(path, node) is node
        return nodes

    def markers(self, thread="t-0"):
        """The name, start and duration of each."""
        markers = self.ask("thread", "markers", "--thread", thread, "--list")["flatMarkers"]
        return {(marker["name"], marker["start"], marker["duration"]) for marker in markers}


@contextmanager
def firefox_profiler(file):
    """Loads a file, and fails if the profiler logs an error or a warning."""
    script = node_package("@firefox-devtools/profiler-cli") / "dist/profiler-cli.js"
    node = need("node")
    version = subprocess.check_output([node, "--version"], text=True).strip()
    # The package asks for Node 24, but reads local files with 20.
    if int(version.removeprefix("v").split(".")[0]) < 20:
        pytest.skip(f"profiler-cli needs Node 20 or later, and this is {version}")
    # The folder holds a Unix socket, for which a test's own has too long a path.
    with tempfile.TemporaryDirectory() as folder:
        env = {"PROFILER_CLI_SESSION_DIR": folder, "PROFILER_CLI_NO_SYMBOLICATE": "1"}
        log = Path(folder, f"{SESSION}.log")
        log.touch()
        # `load` would detach the daemon, and give up if it took over half a second to start.
        with subprocess.Popen([node, script, "--daemon", file, "--session", SESSION], env=env) as daemon:
            try:
                deadline = time.monotonic() + PATIENCE_SECONDS
                while "Profile loaded successfully" not in (text := log.read_text()):
                    assert "[ERROR]" not in text and daemon.poll() is None and time.monotonic() < deadline, text
                    time.sleep(0.02)
                yield Profiler([node, script], env)
                assert not re.search(r"^\[(ERROR|WARN)\]", log.read_text(), re.MULTILINE), log.read_text()
            finally:
                daemon.kill()
