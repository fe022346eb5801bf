"""Where musl differs from glibc: its own signals and threads, and the functions that our hooks hide in libc.a."""

import re
from collections import Counter

import pytest
from hosts import FLAGS, build_host, build_program, seconds_under
from musl import LINKS, MuslTree
from support import OWN_NAMES, need

pytestmark = pytest.mark.ports
each_link = pytest.mark.parametrize("link", LINKS)

LATE_START = "tests/programs/musl/late_start.c"


@pytest.fixture
def tree(prefix, tmp_path):
    return MuslTree(prefix, tmp_path)


def assert_sampled(folded, *functions):
    assert [name for name in functions if seconds_under(folded, name) == 0] == [], folded.stacks


@each_link
def test_new_programs_start_as_they_would_without_the_runtime(tree, link):
    source = "tests/programs/musl/spawning.c"
    unlinked = tree.build(source, *FLAGS, *LINKS[link], name="own", link=False)
    linked = tree.build(source, *FLAGS, *LINKS[link])
    (tree.folder / "denied").mkdir()
    (tree.folder / "denied/own").touch()
    expected = tree.run(unlinked).stdout
    assert "Permission denied" in expected and "13/100600" in expected
    assert tree.run(linked).stdout == expected
    assert tree.profile(linked, env={"PROFRT_HZ": 10_000}).stdout == expected


@each_link
@pytest.mark.parametrize("mode", ["cpu", "wall"])
def test_a_late_start_reaches_every_thread_and_leaves_cancellation_working(tree, link, mode):
    assert tree.run(tree.build(LATE_START, *FLAGS, *LINKS[link]), mode, timeout=120).stdout == "ok\n"
    for folder in ("first", "second"):
        assert_sampled(tree.folded(*OWN_NAMES, folder), "on_small_stack", "with_signals_blocked", "as_c11_thread")


def test_a_library_with_the_runtime_can_be_loaded_by_dlopen_and_finds_the_threads(tree):
    plugin = tree.build(LATE_START, *FLAGS, "-DPLUGIN", "-shared", "-fPIC", name="plugin.so")
    assert tree.run(tree.build(LATE_START, *FLAGS, "-DLOADS", link=False), "cpu", plugin, timeout=120).stdout == "ok\n"
    assert_sampled(tree.folded(*OWN_NAMES, "first"), "on_small_stack", "with_signals_blocked")


def test_a_library_that_dlopen_loaded_has_names_and_whole_stacks(tree):
    tree.profile(*build_host(tree, "dlopen_churn"))
    path = ["main", "hot_dlopen_churn", "plugin_work"]
    assert tree.folded(*OWN_NAMES).share(lambda frames: frames[:3] == path) > 0.1


@each_link
def test_the_threads_that_libc_starts_for_notifications_are_sampled(tree, link):
    tree.profile(build_program(tree, "notified", *LINKS[link]))
    assert_sampled(tree.folded(*OWN_NAMES), "by_timer", "by_queue", "by_read", "by_list")


@each_link
def test_children_that_run_no_atfork_handler_are_recorded(tree, link):
    tree.profile(build_program(tree, "bare_forks", *LINKS[link]))
    by_fork_function = ["after_bare_fork"] if link == "dynamic" else []
    assert_sampled(tree.folded(*OWN_NAMES), "after_clone", "after_fork_call", "after_clone_call", *by_fork_function)


@each_link
def test_a_change_of_user_reaches_every_thread(tree, link):
    tree.profile(tree.build("tests/programs/hosts/change_user.c", *LINKS[link]), env={"PROFRT": "wall"})


@each_link
def test_with_profiling_off_the_only_new_system_calls_are_for_memory(tree, link):
    def calls(**options):
        program = build_program(tree, "hooked_calls", "-Dsysv_signal=signal", *LINKS[link], **options)
        # pthread_atfork allocates, and the loader moves the thread pointer if a program has any TLS.
        tree.run(need("strace"), "-o", "trace", "-e", "trace=!brk,mmap,mprotect,arch_prctl,set_tid_address", program)
        return Counter(re.findall(r"^(\w+)\(", (tree.folder / "trace").read_text(), re.MULTILINE))

    assert calls() - calls(link=False) == {}
