"""Wall-clock and heap profiles, rings and standby with musl."""

import pytest
from hosts import FLAGS, profiles
from musl import LINKS, MuslTree
from servers import MIB, build_server, serving, weight_under
from support import OWN_NAMES
from test_heap import EXACT, METRICS, by_site
from test_standby import STANDBY, record

pytestmark = [pytest.mark.ports, pytest.mark.parametrize("link", LINKS)]

# Bytes allocated, blocks allocated, bytes live at the end.
SITES = {
    "freed": (2_000_000, 20_000, 0),
    "leaked": (500_000, 100, 500_000),
    "every_other_call": (11_111, 5, 0),
    "grown": (10_000, 4, 4000),
    "inside_libc": (6, 1, 6),
}


@pytest.fixture
def tree(prefix, tmp_path):
    return MuslTree(prefix, tmp_path)


def test_recording_every_allocation_is_exact(tree, link):
    tree.run(tree.build("tests/programs/musl/allocations.c", *LINKS[link], "-lprofrt-heap"), env=EXACT)
    for index, metric in enumerate(METRICS):
        assert by_site(tree, metric, *OWN_NAMES, names=SITES) == {name: each[index] for name, each in SITES.items()}


def test_a_heap_sample_stays_within_a_small_stack_that_the_host_supplied(tree, link):
    tree.run(tree.build("tests/programs/musl/supplied_stack.c", *FLAGS, *LINKS[link], "-lprofrt-heap"), env=EXACT)
    assert weight_under(tree, "on_supplied_stack", "--metric", "alloc-bytes") == 100_000


def test_each_wait_in_libc_has_its_whole_stack(tree, link):
    tree.profile(tree.build("tests/programs/musl/waits.c", *FLAGS, *LINKS[link]), env={"PROFRT": "wall"})
    folded = tree.folded(*OWN_NAMES)
    for name in ("in_sleep", "in_read", "in_poll", "in_mutex", "in_condition", "in_semaphore"):
        assert folded.weight(lambda frames, name=name: frames[0] == name and "[waiting]" in frames) > 100_000, name


def test_a_ring_goes_on_to_new_files(tree, link):
    with serving(tree, build_server(tree, *LINKS[link]), env={"PROFRT": "cpu,heap", "PROFRT_KEEP": "5s"}) as server:
        server.do("keep 3")
        while len(profiles(tree)) < 2:
            server.do("early 100")
        server.do("late 200")
        server.end()
    assert weight_under(tree, "late_work") > 50e6


def test_a_program_that_stands_by_is_recorded_in_any_mode_when_asked(tree, link):
    with serving(tree, build_server(tree, *LINKS[link]), env=STANDBY) as server:
        server.do("early 20", "keep 5")
        record(tree, server, ["late 200"], "-o", "cpu")
        record(tree, server, ["late 200"], "-o", "wall", "--mode", "wall")
        record(tree, server, ["keep 3", "pass 2"], "-o", "heap", "--mode", "heap", env={"PROFRT_HEAP_BYTES": 1})
        assert server.end() == ""
    assert weight_under(tree, "late_work", "cpu") > 50e6 and weight_under(tree, "late_work", "wall") > 50e6
    assert weight_under(tree, "early_work", "cpu") == 0
    assert weight_under(tree, "keep_blocks", "heap", "--metric", "live-bytes") == 3 * MIB
