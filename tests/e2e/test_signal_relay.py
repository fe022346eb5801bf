"""Under a launcher, each signal reaches the program once, and job control works."""

import contextlib
import ctypes
import os
import pty
import select
import subprocess
import time
from pathlib import Path
from signal import SIGCONT, SIGHUP, SIGINT, SIGPWR, SIGRTMAX, SIGRTMIN, SIGSTOP, SIGTERM, SIGTSTP, SIGUSR1

import pytest
from support import need
from toolchains import SPIN

HEARD = [SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGPWR, SIGRTMIN]
# Higher signals are collected later, so whatever was passed on before this one is heard before it.
LAST = SIGRTMAX - 2
TIMEOUT = 60


@pytest.fixture(scope="module")
def listener(module_tree):
    return module_tree.build(SPIN.with_name("hears_signals.c"), link=False)


def is_stopped(pid):
    return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0] == "T"


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


class Job:
    """`profrt record` around hears_signals."""

    def __init__(self, process):
        self.process = process
        self.launcher = process.pid
        self.program = self.hears()[0]

    def hears(self):
        assert select.select([self.process.stdout], [], [], TIMEOUT)[0]
        return [int(word) for word in self.process.stdout.readline().split()]

    @contextlib.contextmanager
    def launcher_held_up(self):
        """A copy from the launcher then comes after the signal itself was taken, and cannot merge with it."""
        os.kill(self.launcher, SIGSTOP)
        wait_until(lambda: is_stopped(self.launcher))
        yield
        os.kill(self.launcher, SIGCONT)

    def assert_hears_no_more(self):
        os.kill(self.launcher, LAST)
        output, errors = self.process.communicate(timeout=TIMEOUT)
        assert (output, self.process.returncode) == (b"", 0) and b"the profile is" in errors


@pytest.fixture
def start(tree, listener):
    processes = []

    def start(env=None, heard=HEARD, wrapper=(), **options):
        command = [*wrapper, "profrt", "record", "--", listener, *(str(int(number)) for number in [*heard, LAST])]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
        options = options or {"preexec_fn": os.setpgrp}
        processes.append(subprocess.Popen(command, env=tree.environment(env), cwd=tree.folder, **pipes, **options))
        return Job(processes[-1])

    yield start
    for process in processes:
        process.kill()
        process.wait()


@pytest.mark.parametrize("number", HEARD)
def test_a_signal_to_the_group_arrives_once(start, number):
    job = start()
    with job.launcher_held_up():
        os.killpg(job.launcher, number)
        assert job.hears() == [number, 0]
    job.assert_hears_no_more()


def test_a_signal_to_a_group_from_outside_the_pid_namespace_arrives_once(tree, start):
    wrapper = [need("unshare"), "--map-root-user", "--pid", "--kill-child", "--mount-proc"]
    if tree.run(*wrapper, "true", status=None).returncode != 0:
        pytest.skip("a PID namespace cannot be made")
    job = start(wrapper=wrapper)
    group = job.launcher
    job.launcher = int(Path(f"/proc/{group}/task/{group}/children").read_text())
    with job.launcher_held_up():
        os.killpg(group, SIGINT)
        assert job.hears() == [SIGINT, 0]
    job.assert_hears_no_more()


def test_a_signal_to_the_launcher_alone_arrives_once(start):
    job = start()
    for number in HEARD * 2:
        os.kill(job.launcher, number)
        assert job.hears() == [number, 0]
    job.assert_hears_no_more()


def test_queued_signals_keep_their_count_and_values(start):
    job = start()
    with job.launcher_held_up():
        for _ in range(3):
            os.killpg(job.launcher, SIGRTMIN)
            assert job.hears() == [SIGRTMIN, 0]
        ctypes.CDLL(None).sigqueue(job.launcher, int(SIGRTMIN), ctypes.c_void_p(7))
    assert job.hears() == [SIGRTMIN, 7]
    job.assert_hears_no_more()


def test_a_program_that_left_the_group_still_hears_it(start):
    job = start({"OWN_GROUP": 1})
    os.killpg(job.launcher, SIGINT)
    assert job.hears() == [SIGINT, 0]
    job.assert_hears_no_more()


def test_only_the_launcher_answers_to_its_name(start):
    job = start()
    children = Path(f"/proc/{job.launcher}/task/{job.launcher}/children").read_text().split()
    (sentinel,) = set(children) - {str(job.program)}
    assert b"profrt" not in Path(f"/proc/{sentinel}/comm").read_bytes() + Path(f"/proc/{sentinel}/cmdline").read_bytes()
    job.assert_hears_no_more()


def test_ctrl_c_at_a_terminal_arrives_once_and_so_does_its_hang_up(start):
    keyboard, terminal = pty.openpty()
    name = os.ttyname(terminal)
    job = start(start_new_session=True, preexec_fn=lambda: os.open(name, os.O_RDWR))
    with job.launcher_held_up():
        os.write(keyboard, b"\x03")
        assert job.hears() == [SIGINT, 0]
    os.close(keyboard)
    os.close(terminal)
    assert job.hears() == [SIGHUP, 0]
    job.assert_hears_no_more()


def test_the_launcher_finishes_its_work_after_a_signal_that_ends_the_program(start):
    job = start(heard=[])
    with job.launcher_held_up():
        os.killpg(job.launcher, SIGTERM)
    assert b"the profile is" in job.process.communicate(timeout=TIMEOUT)[1]
    assert job.process.returncode == -SIGTERM


@pytest.mark.parametrize(
    ("number", "stop", "resume"),
    [
        (SIGTSTP, "group", "group"),
        (SIGTSTP, "launcher", "launcher"),
        (SIGSTOP, "group", "launcher"),
        (SIGSTOP, "program", "program"),
    ],
)
def test_the_launcher_and_the_program_stop_and_go_on_together(start, number, stop, resume):
    job = start()
    targets = {"group": -job.launcher, "launcher": job.launcher, "program": job.program}
    for _ in range(2):
        os.kill(targets[stop], number)
        wait_until(lambda: is_stopped(job.program) and is_stopped(job.launcher))
        assert os.WSTOPSIG(os.waitpid(job.launcher, os.WUNTRACED)[1]) == number
        os.kill(targets[resume], SIGCONT)
        os.kill(job.launcher, SIGUSR1)
        assert job.hears() == [SIGUSR1, 0]
    job.assert_hears_no_more()


def test_a_program_that_handles_ctrl_z_keeps_the_job_running(start):
    job = start(heard=[SIGTSTP])
    os.killpg(job.launcher, SIGTSTP)
    assert job.hears() == [SIGTSTP, 0]
    job.assert_hears_no_more()
