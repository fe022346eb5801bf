"""Link, profile and report on an emulated aarch64 kernel, in each mode. The report is made here, with --sysroot."""

import json
import os
import random
import shutil

import pytest
from aarch64 import CLANG, TRIPLE, CrossTree, Machine
from hosts import CLOCKS, FLAGS
from portability import ORDERS, assert_orders_profile
from support import OWN_NAMES, ROOT
from test_heap_allocators import EXACT, PLAIN_CALLS
from test_wall_states import KINDS, STUCK, waits_under

pytestmark = pytest.mark.ports

PROGRAMS = "tests/programs/aarch64/"
GUARDED = "-mbranch-protection=standard"
# Debian 12's start-up files lack the mark for BTI.
WITH_BTI = [GUARDED, "-nostartfiles", f"{ROOT}/{PROGRAMS}start.S"]
QUERY = """with recursive numbers(n) as (select 1 union all select n + 1 from numbers limit 40000)
    select count(*), max(length(list))
    from (select group_concat(hex(n * 7919 % 10007)) list from numbers group by n % 997)"""

ORDERS_BUILDS = {"plain": [], "guarded": [GUARDED], "static": ["-static"], "clang": [*CLANG, GUARDED]}
STUCK_BUILDS = {"gcc": [], "clang": [*CLANG, GUARDED], "static": ["-static"]}
FAR = "-Wl,--section-start=.far=0x10000000"
HEAP_BUILDS = {
    "shared": ("tests/programs/allocators/plain_calls.c", []),
    "static": ("tests/programs/allocators/plain_calls.c", ["-static"]),
    "registers": ("tests/programs/allocators/malloc_in_same_file.c", ["-fno-builtin"]),
    "near": (PROGRAMS + "far_allocator.c", ["-fno-builtin", *WITH_BTI]),
    "far": (PROGRAMS + "far_allocator.c", ["-fno-builtin", FAR, *WITH_BTI]),
}


def add_time_profiles(machine):
    tree = machine.tree
    preload = shutil.copy(tree.prefix / "lib" / TRIPLE / "libprofrt-preload.so", tree.folder)
    rust = tree.rustc(ROOT / "tests/workloads/workload.rs", "workload", "-g", *tree.link_flags)
    choose = random.Random(1)
    words = [choose.randbytes(4).hex() for _ in range(3000)]
    (tree.folder / "words").write_text(" ".join(choose.choices(words, k=25_000)))
    orders = {
        name: tree.build(ORDERS, *flags, name=f"orders-{name}", compiler="clang++-19" if name == "clang" else None)
        for name, flags in ORDERS_BUILDS.items()
    }
    for clock in CLOCKS:
        variables = {"PROFRT": 1, "PROFRT_CLOCK": clock}
        for name, program in orders.items():
            machine.add(f"orders-{name}-{clock}", program, **variables)
        machine.add(f"rust-{clock}", rust, 2, **variables)
        machine.add(f"xz-{clock}", "/usr/bin/xz", "--stdout", tree.folder / "words", LD_PRELOAD=preload, **variables)
        machine.add(f"sqlite3-{clock}", "/usr/bin/sqlite3", ":memory:", QUERY, LD_PRELOAD=preload, **variables)
    for name, flags in STUCK_BUILDS.items():
        options = {"compiler": "clang-19" if name == "clang" else None}
        machine.add(f"stuck-{name}", tree.build(STUCK, *flags, name=f"stuck-{name}", **options), "early", PROFRT="wall")
        leaves = tree.build(PROGRAMS + "waits_in_leaves.c", *flags, name=f"leaves-{name}", **options)
        machine.add(f"leaves-{name}", leaves, PROFRT="wall")


@pytest.fixture(scope="module")
def machine(prefix, tmp_path_factory):
    machine = Machine(CrossTree(prefix, tmp_path_factory.mktemp("main-job")))
    tree = machine.tree
    add_time_profiles(machine)
    for name, (source, flags) in HEAP_BUILDS.items():
        program = tree.build(source, *flags, "-lprofrt-heap", name=f"heap-{name}")
        machine.add(f"heap-{name}", program, PROFRT_QUIET=1, **EXACT)
        machine.add(f"heap-{name}-off", program)
    tenants = tree.build("tests/programs/viewer/tenants.c", "-lprofrt-heap")
    machine.add("tagged", tenants, GLIBC_TUNABLES="glibc.mem.tagging=3", PROFRT="heap,cpu", PROFRT_HEAP_BYTES=1)
    machine.add("signals", tree.build(PROGRAMS + "handles_signals.c", *FLAGS, "-march=armv8.2-a+sve"), PROFRT=1)
    machine.add("ring", tree.folder / "workload", 1, PROFRT_KEEP="10s")
    step = shutil.copy(os.environ["PROFRT_AARCH64_STEP"], tree.folder)
    shapes = tree.build("tests/unit/runtime/code/shapes.c", "-shared", "-fPIC", GUARDED, name="shapes.so", link=False)
    machine.add("step-signals", step, "signals", shapes, LD_BIND_NOW=1)
    machine.add("step-libraries", step, "libraries", "libc.so.6", LD_BIND_NOW=1)
    machine.boot()
    return machine


def folded(machine, name, *options):
    assert machine.outcome(name).status == 0, machine.outcome(name)
    return machine.tree.folded(*OWN_NAMES, *machine.profile_of(name), *options)


def report(machine, name, *options):
    return json.loads(machine.tree.report(*OWN_NAMES, *machine.profile_of(name), "--format=json", *options).stdout)


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("build", ORDERS_BUILDS)
def test_stacks_are_whole_and_hold_the_inlined_functions_by_name(machine, build, clock):
    assert_orders_profile(folded(machine, f"orders-{build}-{clock}"))
    assert report(machine, f"orders-{build}-{clock}")["trust"]["clock"] == ("perf" if clock == "auto" else "posix")


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize(
    ("program", "function"), [("rust", "^workload::"), ("xz", "^lzma_code$"), ("sqlite3", "^sqlite3_step$")]
)
def test_real_programs_have_whole_stacks(machine, program, function, clock):
    profile = folded(machine, f"{program}-{clock}")
    print(f"\n{program}, {clock}: {profile.whole_share():.2%} of {profile.total / 1e6:.1f} s")
    assert profile.whole_share() >= 0.99 and profile.share_under(function) > 0.3


@pytest.mark.parametrize("build", STUCK_BUILDS)
def test_each_stuck_thread_shows_with_its_stack_and_the_kind_of_its_wait(machine, build):
    elapsed = int(machine.outcome(f"stuck-{build}").stdout)
    found = report(machine, f"stuck-{build}", "--idle-threads")
    missed = {name for name, kind in KINDS.items() if waits_under(found, name)[kind] < elapsed / 4}
    # A join is known by a name that only libc's debug package has.
    assert missed <= {"joins", "locks_file"} and waits_under(found, "joins").total() > elapsed / 4
    # flock has no frame, and its caller was called through a pointer, so nothing says which function that is.
    assert waits_under(found, "[incomplete: unreadable stack]")["lock"] > elapsed / 4


@pytest.mark.parametrize("build", STUCK_BUILDS)
def test_a_thread_that_waits_in_a_function_with_no_frame_keeps_its_callers(machine, build):
    profile = folded(machine, f"leaves-{build}")
    for name in ("in_syscall", "in_mutex"):
        assert profile.weight(lambda frames, name=name: name in frames and frames[-1] == "[waiting]") > 300_000, (
            profile.stacks
        )


def bytes_under(machine, name, function):
    profiles = [folded(machine, name, "--metric", metric) for metric in ("alloc-bytes", "live-bytes")]
    return tuple(profile.weight(lambda frames: function in frames) for profile in profiles)


@pytest.mark.parametrize("name", ["heap-shared", "heap-static"])
def test_every_allocation_of_libc_s_is_counted_once(machine, name):
    assert {function: bytes_under(machine, name, function) for function in PLAIN_CALLS} == PLAIN_CALLS


def test_a_program_whose_heap_has_memory_tags_is_profiled(machine):
    assert bytes_under(machine, "tagged", "allocate") == (6 << 20, 6 << 20)
    assert folded(machine, "tagged", "--metric", "cpu").share_under("^serve$") > 0


@pytest.mark.parametrize("build", ["registers", "near", "far"])
def test_a_program_s_own_allocator_is_hooked_and_works_as_before(machine, build):
    assert machine.outcome(f"heap-{build}") == machine.outcome(f"heap-{build}-off")
    assert bytes_under(machine, f"heap-{build}", "churn") == (100_000, 25_000)


def test_linking_the_runtime_leaves_branch_protection_on(machine):
    assert "BTI, PAC" in machine.tree.run("readelf", "--notes", "heap-near").stdout


def test_a_handler_gets_a_frame_with_sve_registers_and_is_sampled_through_it(machine):
    assert machine.outcome("signals").harm("") is None
    profile = folded(machine, "signals")
    assert profile.weight(lambda frames: frames[:2] == ["main", "with_vectors"] and "in_handler" in frames) > 100_000


def test_a_ring_keeps_its_own_names(machine):
    profile = machine.tree.folded(*OWN_NAMES, machine.results / "ring/profrt-out")
    assert profile.share_under("^workload::") > 0.5


@pytest.mark.parametrize("work", ["signals", "libraries"])
def test_every_instruction_of_the_kernel_s_own_vdso_and_signal_frames_has_its_true_callers(machine, work):
    output = machine.outcome(f"step-{work}").stdout
    right, incomplete, wrong = map(int, output.split()[:3])
    assert (incomplete, wrong) == (0, 0) and right > 1000, output


@pytest.mark.parametrize("page_size", [16_384, 65_536])
def test_larger_pages_serve_too(prefix, tmp_path, page_size):
    """No kernel here has them, so QEMU stands in for one. It has only the posix clock."""
    tree = CrossTree(prefix, tmp_path)
    tree.emulate(tree.build(ORDERS), qemu=["-p", page_size], env={"PROFRT": 1})
    assert tree.folded(*OWN_NAMES).share_under("^shop::repeat$") > 0
    tree.emulate(tree.build(HEAP_BUILDS["shared"][0], "-lprofrt-heap"), qemu=["-p", page_size], env=EXACT)
    assert tree.folded(*OWN_NAMES, "--metric", "live-bytes").weight(lambda frames: "kept" in frames) == 3000
