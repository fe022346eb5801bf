"""Building C programs with Debian's musl-gcc, and the runtime for musl."""

import os
from pathlib import Path

from support import Tree

TRIPLE = "x86_64-linux-musl"
MUSL_LIB = Path("/usr/lib", TRIPLE)
LINKS = {"static": ["-static"], "dynamic": []}


class MuslTree(Tree):
    """A tree whose programs are built for musl."""

    def __init__(self, prefix, folder):
        super().__init__(prefix, folder)
        self.lib = prefix / "lib" / TRIPLE
        self.link_flags = ["-L", self.lib, "-lprofrt"]

    def kernel_headers(self):
        """musl-gcc sees none, since they lie among glibc's."""
        folder = self.folder / "kernel-headers"
        if not folder.exists():
            folder.mkdir()
            for part in ("linux", "asm-generic", "x86_64-linux-gnu/asm"):
                os.symlink(Path("/usr/include", part), folder / Path(part).name)
        return folder

    def build(self, source, *flags, compiler="musl-gcc", **options):
        return super().build(source, "-isystem", self.kernel_headers(), *flags, compiler=compiler, **options)
