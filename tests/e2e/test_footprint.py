"""What linking the runtime adds to a program: symbols, system calls and memory."""

import re
from collections import Counter

import pytest
from hosts import CLOCKS, build_program
from support import ROOT, need

HOOKS = set(
    """
    pthread_create thrd_create
    sigaction signal bsd_signal ssignal sysv_signal __sysv_signal sigset sigignore siginterrupt sigaltstack
    pthread_sigmask sigprocmask sighold sigrelse sigblock sigsetmask
    execl execle execlp execv execve execveat execvp execvpe fexecve posix_spawn posix_spawnp
    setrlimit setrlimit64 prlimit prlimit64 _exit _Exit dlclose prctl capset unshare setns
    setuid seteuid setreuid setresuid chroot
    syscall popen __posix_spawn clone mlockall
    """.split()
)
# These are in an object of their own, for dynamic programs.
DYNAMIC_HOOKS = {"_Fork", "system", "timer_create", "mq_notify", "__sigaction", "dlsym", "dlvsym", "__longjmp_chk"}
DYNAMIC_HOOKS |= {"wait", "waitpid", "wait3", "wait4", "waitid"}
DYNAMIC_HOOKS |= {name + bits for name in ("aio_read", "aio_write", "aio_fsync", "lio_listio") for bits in ("", "64")}
# All are in glibc 2.17's libc itself.
IMPORTS = set(
    "__cxa_atexit __environ environ __errno_location __register_atfork __sigaction getauxval pthread_self".split()
)
IMPORTS |= {"dl_iterate_phdr", "__clone"}
# These may be missing: a static libc's inner names, sanitizers' hooks, and Lean's runtime.
WEAK_IMPORTS = set(
    """
    _environ __execvpe __spawni __pthread_create ___pthread_key_create ___pthread_setspecific
    __interceptor_posix_spawn __interceptor_posix_spawnp __interceptor_pthread_create __interceptor_pthread_sigmask
    __interceptor_sigaction __interceptor_sigaltstack __interceptor_pthread_join ___pthread_join __dlclose
    __pthread_getcpuclockid __nptl_setxid
    _IO_new_popen __interceptor_popen
    lean_task_spawn_core lean_task_map_core lean_task_bind_core lean_task_pure lean_alloc_object lean_apply_1
    lean_dec_ref_cold profrt_find_lean_in_program
    """.split()
)
ADDED_BY_THE_LINKER = {"_GLOBAL_OFFSET_TABLE_", "__ehdr_start", "__dso_handle", "__cxa_finalize", "__gmon_start__"}
ADDED_BY_THE_LINKER |= {"_ITM_deregisterTMCloneTable", "_ITM_registerTMCloneTable"}
LIBRARIES = {"libprofrt_impl.a": "--extern-only", "libprofrt-preload.so": "--dynamic"}


def symbols(tree, library, kinds):
    """The names of the library's global symbols whose letter in nm's list matches."""
    listing = tree.run(need("nm"), "--portability", LIBRARIES[library], tree.prefix / "lib" / library).stdout
    return set(re.findall(rf"^([^ @\n]+)\S* {kinds} ", listing, re.MULTILINE)) - ADDED_BY_THE_LINKER


@pytest.mark.parametrize("library", LIBRARIES)
def test_the_runtime_exports_only_its_api_and_its_hooks(tree, library):
    exported = symbols(tree, library, "[^Uwv]")
    hooks = HOOKS | DYNAMIC_HOOKS if "preload" in library else HOOKS
    assert {name for name in exported if not name.startswith("profrt_")} == hooks
    declared = set(re.findall(r"\b(profrt_\w+)\(", (tree.prefix / "include/profrt.h").read_text()))
    assert exported - hooks - declared - {"profrt_find_lean_in_program"} == {
        "profrt_on_load",
        "profrt_before_library_starts",
        "profrt_on_start",
        "profrt_on_fork",
        "profrt_on_system",
        "profrt_on_child_killed",
        "profrt_on_sigaction",
        "profrt_route_lookup",
        "profrt_is_on_alternate_stack",
        "profrt_substitute_notification",
        "profrt_next_notifier",
    }


@pytest.mark.parametrize("library", LIBRARIES)
def test_the_runtime_imports_only_what_is_allowed(tree, library):
    needed = symbols(tree, library, "U")
    assert needed and needed <= IMPORTS
    assert symbols(tree, library, "[wv]") <= WEAK_IMPORTS


def test_linking_adds_no_library_and_no_search_path(tree):
    def dynamic_section(program):
        return re.findall(r"\((?:NEEDED|RPATH|RUNPATH)\).*", tree.run(need("readelf"), "-d", program).stdout)

    unlinked = dynamic_section(build_program(tree, "busy", link=False))
    assert unlinked and dynamic_section(build_program(tree, "busy")) == unlinked


def test_the_runtime_adds_under_300_kb_of_code_and_constants(tree):
    def size(program):
        return int(tree.run(need("size"), program).stdout.splitlines()[1].split()[0])

    unlinked = size(build_program(tree, "busy", link=False))
    assert 0 < size(build_program(tree, "busy")) - unlinked < 300_000


def test_the_runtime_takes_little_of_the_static_tls_that_loaded_libraries_share(tree):
    segments = tree.run(need("readelf"), "-lW", tree.prefix / "lib/libprofrt-preload.so").stdout
    assert 0 < int(re.search(r"TLS +(?:\S+ +){4}(\S+)", segments)[1], 16) <= 176


def test_the_deepest_samples_use_under_two_thirds_of_the_48_kb_that_the_handler_asks_for(tree):
    program = tree.build("tests/programs/unwind/handler_stack.c", ROOT / "tests/unit/runtime/code/odd_shapes.S")
    assert 2 << 10 < int(tree.profile(program).stdout) < 32 << 10


def system_calls(tree, program, **variables):
    """The names of the calls that the first thread makes, in order."""
    tree.run(need("strace"), "-o", "trace", program, env=variables)
    return re.findall(r"^(\w+)\(", (tree.folder / "trace").read_text(), re.MULTILINE)


@pytest.mark.parametrize("flags", [[], ["-static"]], ids=["dynamic", "static"])
def test_with_profiling_off_the_system_calls_are_those_of_an_unlinked_build(tree, flags):
    unlinked = system_calls(tree, build_program(tree, "hooked_calls", *flags, link=False))
    assert {"rt_sigaction", "sigaltstack", "execve", "exit_group"} <= set(unlinked)
    linked = build_program(tree, "hooked_calls", *flags)
    assert system_calls(tree, linked) == unlinked
    assert system_calls(tree, linked, PROFRT=0) == unlinked
    assert system_calls(tree, linked, PROFRT=1) != unlinked


def test_with_profiling_off_threads_start_and_end_with_no_system_call_of_ours(tree):
    def calls(**options):
        program = build_program(tree, "brief_threads", **options)
        tree.run(need("strace"), "-f", "-o", "trace", "-e", "trace=!futex", program)
        return Counter(re.findall(r"^\d+ +(\w+)\(", (tree.folder / "trace").read_text(), re.MULTILINE))

    unlinked = calls(link=False)
    assert unlinked["exit"] == 20 and calls() == unlinked


@pytest.mark.parametrize("clock", CLOCKS)
def test_memory_mappings_and_timers_stay_bounded_under_thread_churn(tree, clock):
    output = tree.profile(build_program(tree, "churn_memory"), env={"PROFRT_CLOCK": clock}).stdout
    early, late = ([int(word) for word in line.split()] for line in output.splitlines())
    address_space_kib, resident_kib, mappings, timers = (
        after - before for before, after in zip(early, late, strict=True)
    )
    # Ten thousand threads came between, so a leak of 64 bytes each would show. The cache of unwind rules takes some
    # 200 KiB as samples meet new addresses.
    assert resident_kib < 600 and address_space_kib < 8 << 10 and mappings < 10 and timers == 0, output
