"""The awkward programs of test_hosts.py are unharmed and profiled with musl too, linked statically and dynamically."""

import functools

import pytest
from hosts import CLOCKS, SOURCES, build_host, profiles, run_to_the_end
from musl import LINKS, MuslTree
from support import OWN_NAMES
from test_hosts import run_unharmed

pytestmark = pytest.mark.ports

NOT_FOR_MUSL = {
    "exceptions": "musl-gcc has no C++ library",
    "replaced_library": "musl unloads no library",
    "fibers": "musl has no makecontext",
    "disarming_altstack": "musl has no makecontext",
}
NOT_STATIC = {
    "constructor_threads": "it needs a shared library",
    "dlopen_churn": "a static musl has no dlopen",
}

CASES = [
    (name, link)
    for name in SOURCES
    for link in LINKS
    if name not in NOT_FOR_MUSL and (link != "static" or name not in NOT_STATIC)
]
PACES = {"auto": {"WORK_SECONDS": 0.04, "PROFRT_HZ": 4000}, "posix": {"WORK_SECONDS": 0.08}}
# Their time goes where the number of seconds has no say, so one run with each clock is enough.
SLOW = {"fork_large", "small_threads", "thread_churn"}
# On a busy machine their threads can end with no sample.
BRIEF_THREADS = {"small_threads", "thread_churn", "cancellation", "c11_threads", "fork_storm"}


@pytest.fixture(scope="module")
def host(module_tree):
    tree = MuslTree(module_tree.prefix, module_tree.folder)
    return functools.cache(lambda name, link: build_host(tree, name, *LINKS[link], "-lprofrt-heap", variant=link))


@pytest.mark.parametrize("name, link", CASES)
def test_a_host_is_unharmed_on_either_clock_and_its_work_is_in_the_profile(tree, host, name, link):
    for clock in CLOCKS:
        run_unharmed(tree, name, host(name, link), PROFRT=1, PROFRT_CLOCK=clock, PROFRT_OUT=clock, **PACES[clock])
    assert tree.folded(*OWN_NAMES, "auto").share_under(f"^hot_{name}") > 0 or name in BRIEF_THREADS
    # On a busy machine, so brief a run can miss every tick. test_musl.py checks the stacks from that clock.
    assert list((tree.folder / "posix").glob("*.profrt"))


@pytest.mark.parametrize("name, link", [case for case in CASES if case[0] not in SLOW])
def test_a_host_is_unharmed_with_profiling_off_and_in_the_other_modes(tree, host, name, link):
    run = functools.partial(run_unharmed, tree, name, host(name, link), WORK_SECONDS=0.02)
    run()
    run(PROFRT="standby", EXTRA_THREADS=1)
    assert not (tree.folder / "profrt-out").exists()
    # A ring says so if a host has put its folder out of reach by the time that it begins a file, so stderr may vary.
    ring = {"PROFRT": "wall,heap", "PROFRT_KEEP": "5s", "PROFRT_HEAP_BYTES": 512, "PROFRT_HZ": 4000, "EXTRA_THREADS": 1}
    assert run_to_the_end(tree, host(name, link), {**ring, "WORK_SECONDS": 0.02}).harm(name) is None
    assert profiles(tree)
