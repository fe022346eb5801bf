"""All that the runtime knows of one CPU or one C library is in that one's folders, so a port only adds folders."""

import re

import pytest
from support import ROOT

RUNTIME = ROOT / "runtime"
# System calls that newer CPUs have only in their `at` or `p` forms.
LEGACY_CALLS = """access alarm arch_prctl chmod chown creat dup2 epoll_create epoll_wait eventfd fork getdents getpgrp
    getrlimit link lstat mkdir open pause pipe poll readlink rename rmdir select setrlimit signalfd stat symlink time
    unlink utimes vfork""".split()
X86_64 = [
    r"(?i:x86|amd64)",
    r"\b(r[abcd]x|r[sd]i|r[sbi]p|gregs|greg_t|fpregs|REG_[A-Z0-9]+|mxcsr)\b",
    r"__builtin_ia32|\b_mm_|intrin\.h|__vdso_",
    rf"\bSYS_({'|'.join(LEGACY_CALLS)})\b",
]
ANY_CPU = [
    r'\basm( volatile)?\("[a-z]+[ ;]|\basm volatile\("[a-z]',
    r"(?i:page\w*) = 4096|\bPAGE_SIZE\b",
]
AARCH64 = [r"(?i:aarch64|arm64)", r"\b(x(29|30)|tpidr_el0|cntvct_el0|xpaclri)\b", r"__kernel_clock_gettime"]
# musl's loader shows debuggers the same list as glibc's, and the two have some private names in common.
ANY_LIBC = [
    r"libc/(glibc|musl)|__GLIBC|\b(link_map|r_debug|l_(addr|name|ld|next|prev))\b|\b_dl_\w+",
    r"\b_{2,3}(libc_|pthread_|register_atfork|sigaction|environ|dlclose|execvpe|spawni|set\w*[ug]id|rlimit_|val\b)|_sigev_un",
    r"set_of\(3[234]\)|signal == 3[234]\b",
    r"\bthread_pointer\(",
]
GLIBC = [r"libc/glibc|__GLIBC|\b(__nptl_\w+|__register_atfork|__spawni|_dl_find_object|_sigev_un)\b"]
MUSL = [r"libc/musl|\b(__setxid|__post_Fork|_dl_debug_addr)\b"]


def mentions(patterns, folders):
    """The lines that match, outside `folders`."""
    pattern = re.compile("|".join(patterns))
    return [
        f"{file.relative_to(ROOT)}:{number}: {line.strip()}"
        for file in sorted(RUNTIME.rglob("*"))
        if file.suffix in {".h", ".c", ".cpp", ".S", ".inc"}
        and not any(file.match(f"runtime/{each}/*") for each in folders)
        for number, line in enumerate(file.read_text().splitlines(), 1)
        if pattern.search(line)
    ]


@pytest.mark.parametrize(
    "patterns, folders",
    [
        (X86_64, ["arch/x86_64", "unwind/x86_64"]),
        (AARCH64, ["arch/aarch64", "unwind/aarch64"]),
        (ANY_CPU, ["arch/*", "unwind/x86_64", "unwind/aarch64"]),
        (GLIBC, ["libc/glibc"]),
        (MUSL, ["libc/musl"]),
        (ANY_LIBC, ["libc/*", "arch", "arch/*"]),
    ],
    ids=["x86_64", "aarch64", "any CPU", "glibc", "musl", "any libc"],
)
def test_a_platforms_words_stay_in_its_folders(patterns, folders):
    assert mentions(patterns, []), "the patterns match nothing at all"
    assert mentions(patterns, folders) == []
