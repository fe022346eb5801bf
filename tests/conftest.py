"""Which tests run, and which run at the same time.

Workers take whole files, so that a file's shared builds are made once. A test that is marked `timed` has the machine to
itself: the other workers finish the test that they are in, and wait.
"""

import fcntl
from pathlib import Path

import pytest


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="run only the tests that are marked slow")
    parser.addoption(
        "--ports", action="store_true", help="run only the tests of other targets, as scripts/test-ports does"
    )
    parser.addoption("--long", action="store_true", help="run all tests, also those that are marked slow or long")


def is_marked(item, marker):
    return item is not None and item.get_closest_marker(marker) is not None


def pytest_collection_modifyitems(config, items):
    def is_wanted(item):
        if is_marked(item, "ports") or config.getoption("ports"):
            return is_marked(item, "ports") and config.getoption("ports")
        in_group = not is_marked(item, "long") and is_marked(item, "slow") == config.getoption("slow")
        return in_group or config.getoption("long")

    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = filter(is_wanted, items)
    # Timed tests come last and together, so that few of them wait for a slow build to end.
    with_timed_tests = {item.path for item in items if is_marked(item, "timed")}
    items.sort(key=lambda item: (item.path in with_timed_tests, item.path, is_marked(item, "timed")))


class Turns:
    """A readers-writer lock over the workers of one run. Whoever waits holds the gate, so a writer is not starved."""

    def __init__(self, folder):
        self.gate = open(folder / "gate.lock", "w")
        self.machine = open(folder / "machine.lock", "w")
        self.is_held = False

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item, nextitem):
        if not self.is_held:
            fcntl.flock(self.gate, fcntl.LOCK_EX)
            fcntl.flock(self.machine, fcntl.LOCK_EX if is_marked(item, "timed") else fcntl.LOCK_SH)
            fcntl.flock(self.gate, fcntl.LOCK_UN)
        yield
        self.is_held = is_marked(item, "timed") and is_marked(nextitem, "timed")
        if not self.is_held:
            fcntl.flock(self.machine, fcntl.LOCK_UN)

    def pytest_unconfigure(self):
        self.gate.close()
        self.machine.close()


def pytest_configure(config):
    if hasattr(config, "workerinput"):
        # Each worker's temporary folder lies in that of the run.
        config.pluginmanager.register(Turns(Path(config.getoption("basetemp")).parent))
