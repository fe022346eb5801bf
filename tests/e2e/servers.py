"""Driving tests/programs/servers/server.c, which stands in for a server."""

import contextlib
import subprocess
import time
from datetime import UTC, datetime

from support import OWN_NAMES

MIB = 1 << 20


def build_server(tree, *flags, **options):
    return tree.build("tests/programs/servers/server.c", *flags, "-lprofrt-heap", **options)


@contextlib.contextmanager
def started(tree, *command, env=None, **options):
    """A process with pipes, which is killed at the end unless it has ended."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    words = [str(word) for word in command]
    with subprocess.Popen(words, env=tree.environment(env), cwd=tree.folder, **pipes, **options) as process:
        try:
            yield process
        finally:
            process.kill()


class Server:
    def __init__(self, process):
        self.process = process
        self.pid = process.pid
        self.do("nothing")

    def do(self, *lines):
        """Returns the CPU time that the server has used since it began."""
        for line in lines:
            print(line, file=self.process.stdin, flush=True)
            cpu_ns = int(self.process.stdout.readline())
        return cpu_ns

    def end(self):
        """Returns what it wrote to standard error."""
        errors = self.process.communicate(timeout=60)[1]
        assert self.process.returncode == 0, errors
        return errors


@contextlib.contextmanager
def serving(tree, *command, env, **options):
    with started(tree, *command, env=env, **options) as process:
        yield Server(process)


def now():
    """As a value for --from and --to."""
    return datetime.now(UTC).isoformat()


def wait_until(condition, action=lambda: time.sleep(0.05)):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        action()


def weight_under(tree, function, *options):
    """In nanoseconds or bytes."""
    folded = tree.folded(*OWN_NAMES, *options)
    is_time = not any("bytes" in str(option) for option in options)
    return folded.weight(lambda frames: function in frames) * (1000 if is_time else 1)
