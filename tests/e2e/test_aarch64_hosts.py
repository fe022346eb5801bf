"""The awkward programs of tests/hosts, on an emulated aarch64 kernel."""

import pytest
from aarch64 import CrossTree, Machine
from hosts import SOURCES, build_host
from support import OWN_NAMES
from test_hosts import MAY_GET_A_NOTICE

pytestmark = pytest.mark.ports

# The emulated processor is slow.
FLAGS = ["-mbranch-protection=standard", "-DSTEPS_OF_A_THREAD=300000", "-lprofrt-heap"]
MODES = {
    "perf": {"PROFRT": 1, "PROFRT_CLOCK": "auto", "WORK_SECONDS": 0.3},
    "posix": {"PROFRT": 1, "PROFRT_CLOCK": "posix", "WORK_SECONDS": 0.3},
    "wall-and-heap": {"PROFRT": "wall,heap", "PROFRT_HEAP_BYTES": 4096, "EXTRA_THREADS": 1, "WORK_SECONDS": 0.2},
}


@pytest.fixture(scope="module")
def machine(prefix, tmp_path_factory):
    machine = Machine(CrossTree(prefix, tmp_path_factory.mktemp("hosts")))
    # A profile that is left at its full length is slow to bring out, hence the cap.
    for name in SOURCES:
        command = build_host(machine.tree, name, *FLAGS)
        for mode, variables in MODES.items():
            machine.add(f"{name}-{mode}", *command, PROFRT_QUIET=1, PROFRT_MAX_MB=8, **variables)
    machine.boot()
    return machine


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", SOURCES)
def test_a_host_is_unharmed_and_its_work_is_in_the_profile(machine, name, mode):
    outcome = machine.outcome(f"{name}-{mode}")
    assert outcome.harm(name) is None
    assert outcome.stderr == "" or name in MAY_GET_A_NOTICE
    folded = machine.tree.folded(*OWN_NAMES, *machine.profile_of(f"{name}-{mode}"))
    assert folded.share_under(f"^hot_{name}") * folded.total / 1e6 >= MODES[mode]["WORK_SECONDS"] / 10
