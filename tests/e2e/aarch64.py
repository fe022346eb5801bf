"""Building for aarch64, and running under QEMU: one program at a time, or on Debian's own arm64 kernel."""

import os
import shlex
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
from hosts import Outcome
from support import CACHE, Tree, need

TRIPLE = "aarch64-linux-gnu"
DEBIAN = CACHE / "arm64/root"
# With pointer authentication, BTI and SVE. QEMU's own way of signing is far quicker than the architecture's.
CPU = "max,pauth-impdef=on"
CLANG = [f"--target={TRIPLE}", "-fuse-ld=lld"]


class CrossTree(Tree):
    """Builds for aarch64, with that runtime."""

    def __init__(self, prefix, folder):
        super().__init__(prefix, folder)
        self.link_flags = ["-L", prefix / "lib" / TRIPLE, "-lprofrt"]
        if not (DEBIAN / "boot").exists():
            pytest.skip("Debian's arm64 packages are not unpacked: run scripts/test-ports")

    def build(self, source, *flags, compiler=None, **options):
        compiler = compiler or f"{TRIPLE}-{'gcc' if Path(source).suffix == '.c' else 'g++'}"
        return super().build(source, *flags, compiler=compiler, **options)

    def rustc(self, source, output, *flags):
        target = ["--target=aarch64-unknown-linux-gnu", f"-Clinker={TRIPLE}-gcc"]
        self.run(need(CACHE / "rust-aarch64/bin/rustc"), "--edition=2021", "-O", *target, source, "-o", output, *flags)
        return self.folder / output

    def emulate(self, *command, qemu=(), **options):
        return self.run(need("qemu-aarch64"), "-cpu", CPU, "-L", DEBIAN, *qemu, *command, **options)


INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc none /proc
mount -t sysfs none /sys
mount -t devtmpfs none /dev
mkdir /dev/shm /results
ifconfig lo up
echo 2 >/proc/sys/kernel/perf_event_paranoid
run() {
  echo "$1 $(cat /proc/uptime)"
  mkdir /results/$1 && cd /results/$1 && shift
  # The pipe stays open until the last process that has it has ended.
  { timeout -s KILL 60 sh -c 'exec env "$@" 2>stderr' sh "$@" </dev/null; echo $? >status; } 2>/dev/null | cat >stdout
}
"""


class Machine:
    """An emulated machine that boots once, runs the commands that were added, and leaves each one's folder here.

    It has Debian's arm64 packages, and the tree's folder at the same path.
    """

    def __init__(self, tree):
        self.tree = tree
        self.root = tree.folder.with_name(f"{tree.folder.name}-root")
        self.results = tree.folder.with_name(f"{tree.folder.name}-results")
        self.lines = []

    def add(self, name, *command, **variables):
        words = [name, *(f"{key}={value}" for key, value in variables.items()), *command]
        self.lines.append(f"run {shlex.join(map(str, words))}\n")

    def boot(self):
        unneeded = shutil.ignore_patterns("boot", "modules", "share", "gconv")
        shutil.copytree(DEBIAN, self.root, symlinks=True, ignore=unneeded)
        shutil.copytree(self.tree.folder, self.root / self.tree.folder.relative_to("/"), symlinks=True)
        for folder in ("proc", "sys", "dev", "tmp"):
            (self.root / folder).mkdir(exist_ok=True)
        for folder in [self.root, *self.root.rglob("")]:
            os.chmod(folder, 0o777)
        (self.root / "init").write_text(
            f"{INIT}{''.join(self.lines)}tar -cf /dev/nvme0n1 -C /results .\nsync\npoweroff -f\n"
        )
        (self.root / "init").chmod(0o755)
        self.results.mkdir()
        image, disk = self.results / "initramfs", self.results / "disk"
        with open(image, "wb") as out:
            archive = f"find . | {need('cpio')} --quiet --create --format=newc --owner=0:0"
            subprocess.run(archive, shell=True, cwd=self.root, stdout=out, check=True)
        with open(disk, "wb") as out:
            out.truncate(2 << 30)

        [kernel] = DEBIAN.glob("boot/vmlinuz-*")
        hardware = ["-M", "virt,mte=on", "-cpu", CPU, "-m", 2048, "-nic", "none", "-nographic", "-no-reboot"]
        hardware += ["-drive", f"file={disk},format=raw,if=none,id=disk", "-device", "nvme,serial=1,drive=disk"]
        # Each instruction takes 8 ns of the machine's time, so that nothing in it depends on how busy this one is.
        # Counting makes QEMU run processors in long turns, in which the others miss timers. So there is one.
        hardware += ["-icount", "shift=3,sleep=off"]
        system = ["-kernel", kernel, "-initrd", image, "-append", "quiet panic=-1 cryptomgr.notests"]
        console = self.tree.run(need("qemu-system-aarch64"), *hardware, *system, stdin=subprocess.DEVNULL, timeout=2400)
        with tarfile.open(disk) as results:
            assert results.getnames(), console.stdout
            results.extractall(self.results)
        image.unlink()
        disk.unlink()

    def outcome(self, name):
        status, stdout, stderr = (
            (self.results / name / file).read_text(errors="replace") for file in ("status", "stdout", "stderr")
        )
        return Outcome(128 - int(status) if int(status) > 128 else int(status), stdout, stderr)

    def profile_of(self, name):
        """Arguments for profrt-report."""
        return ["--sysroot", self.root, self.results / name / "profrt-out"]
