"""Link, profile and report C programs that use musl, which has no unwind tables of its own."""

import json
import re

import pytest
from hosts import CLOCKS
from musl import LINKS, MUSL_LIB, MuslTree
from support import OWN_NAMES, ROOT

pytestmark = pytest.mark.ports

IN_LIBC = ROOT / "tests/programs/musl/in_libc.c"
MISTAKES = IN_LIBC.with_name("mistakes.c")
JOBS = ["sorting", "copying", "allocating"]
# A line like the one with which rustc links for this target: the runtime and libc are all that it names.
AS_RUSTC = ["-static-pie", "-nostartfiles", "-nodefaultlibs", "-Wl,--eh-frame-hdr,--gc-sections,-z,relro,-z,now"]


@pytest.fixture
def tree(prefix, tmp_path):
    return MuslTree(prefix, tmp_path)


@pytest.fixture(scope="module", params=[(link, clock) for link in LINKS for clock in CLOCKS], ids="-".join)
def profiled(request, prefix, tmp_path_factory):
    link, clock = request.param
    tree = MuslTree(prefix, tmp_path_factory.mktemp("profiled"))
    tree.profile(tree.build(IN_LIBC, *LINKS[link]), 0.3, env={"PROFRT_CLOCK": clock, "PROFRT_HZ": 4000})
    return tree


def line_of(text):
    (number,) = (number for number, line in enumerate(IN_LIBC.read_text().splitlines(), 1) if text in line)
    return number


def assert_every_job_on_both_threads(folded):
    assert folded.whole_share() >= 0.99, folded.stacks
    for path in ([root, "work", job] for root in ("main", "worker") for job in JOBS):
        assert folded.share(lambda frames, path=path: frames[:3] == path) > 0.03, (path, folded.stacks)


def test_99_percent_of_the_time_is_on_whole_stacks_that_start_in_the_programs_code(profiled):
    assert_every_job_on_both_threads(profiled.folded(*OWN_NAMES))


def test_no_inferred_stack_skips_or_invents_a_function_of_the_program(profiled):
    own = {"main", "worker", "work", "compare", *JOBS}
    true_paths = {(root, "work", *rest) for root in ("main", "worker") for rest in [(), *zip(JOBS)]}
    true_paths |= {(root, "work", "sorting", "compare") for root in ("main", "worker")}
    stacks = profiled.folded(*OWN_NAMES, "--full").stacks
    paths = {tuple(frame for frame in frames if frame in own) for frames, _ in stacks if frames[0][0] != "["}
    assert paths - true_paths <= {(), ("main",), ("worker",)}


def test_functions_have_their_file_and_line(profiled):
    functions = json.loads(profiled.report(*OWN_NAMES, "--format", "json", "--top", 0).stdout)["functions"]
    places = {function["name"]: (function["file"], function["line"]) for function in functions if "file" in function}
    assert places["copying"] == (str(IN_LIBC), line_of("void copying("))


def test_time_in_libc_is_charged_to_the_line_that_called_it(profiled):
    text = profiled.report("--width", 0).stdout
    lines = {int(number) for number in re.findall(r"% +in_libc\.c:(\d+) → ", text)}
    assert lines >= {line_of("// copies"), line_of("// sorts"), line_of("// allocates")}, text


@pytest.mark.parametrize("debug_info", ["-g", "-g0"])
def test_none_of_a_static_programs_libc_counts_as_its_own_code(tree, debug_info):
    tree.profile(tree.build(IN_LIBC, "-static", debug_info), 0.1)
    own = {"main", "worker", "work", "compare", "thread_seconds", "scramble", "keep", *JOBS}
    # The second report has only the names that the first one kept.
    for _ in range(2):
        stacks = tree.folded("--just-my-code").stacks
        shown = {frame for frames, _ in stacks if own & set(frames) for frame in frames if frame[0] != "["}
        assert set(JOBS) <= shown <= own
        (tree.folder / "in_libc").unlink(missing_ok=True)


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize(
    ("function", "mode", "kind"), [("flushing", "cpu", "unbuffered-io"), ("locking", "wall", "lock-contention")]
)
def test_a_mistake_is_found(tree, link, function, mode, kind):
    tree.profile(tree.build(MISTAKES, *LINKS[link]), function, env={"PROFRT": mode})
    first = json.loads(tree.report("--format", "json").stdout)["findings"][0]
    assert (first["kind"], first["function"]) == (kind, function)


def test_a_program_that_is_linked_as_rustc_does_is_profiled(tree):
    tree.run("musl-gcc", "-O2", "-g", "-fPIE", "-c", IN_LIBC, "-o", "code.o")
    begin, end = (tree.run("gcc", f"-print-file-name=crt{part}S.o").stdout.strip() for part in ("begin", "end"))
    objects = [MUSL_LIB / "rcrt1.o", MUSL_LIB / "crti.o", begin, "code.o"]
    libraries = [*tree.link_flags, "-lprofrt-heap", "-L", MUSL_LIB, "-lc", end, MUSL_LIB / "crtn.o"]
    tree.run("gcc", *AS_RUSTC, *objects, *libraries, "-o", "program")
    tree.profile("./program", 0.2, env={"PROFRT": "cpu,heap"})
    assert_every_job_on_both_threads(tree.folded(*OWN_NAMES))
    assert tree.folded(*OWN_NAMES, "--metric", "alloc-bytes").share_under("^allocating$") > 0.9


@pytest.mark.parametrize("loader", [[], [MUSL_LIB / "libc.so"]], ids=["by the kernel", "by the loader"])
def test_a_program_that_is_not_linked_is_profiled_by_preloading(tree, loader):
    program = tree.build(IN_LIBC, link=False)
    tree.profile(*loader, program, 0.15, env={"LD_PRELOAD": tree.lib / "libprofrt-preload.so"})
    assert_every_job_on_both_threads(tree.folded(*OWN_NAMES))


def test_a_dynamic_program_can_link_the_static_library(tree):
    tree.profile(tree.build(IN_LIBC, "-L", tree.lib, "-l:libprofrt.a", link=False), 0.15)
    assert_every_job_on_both_threads(tree.folded(*OWN_NAMES))


@pytest.mark.parametrize("link", LINKS)
def test_a_launchers_time_is_left_out(tree, link):
    script = "import os, sys, time\nwhile time.process_time() < 0.6: pass\nos.execv(sys.argv[1], sys.argv[1:])"
    tree.profile("/usr/bin/python3", "-c", script, tree.build(IN_LIBC, *LINKS[link]), 0.001)
    assert json.loads(tree.report("--format", "json").stdout)["trust"]["cpu_ns"] < 500e6
