"""Profiles with exactly known contents, written as saved profiles of version 1 for profrt-report to read."""

import time
import zlib
from collections import namedtuple

NONE = 2**32 - 1
MS = 1_000_000
NO_THREAD = "[no thread]"
METRICS = ["cpu", "wall", "alloc-bytes", "alloc-count", "live-bytes", "peak-bytes"]
ORIGINS = ["user", "library", "runtime", "marker"]
MODULES = [("app", "/opt/app"), ("libz.so", "/opt/libz.so"), ("libc.so.6", "/opt/libc.so.6")]

Frame = namedtuple("Frame", "name origin file line inlined", defaults=("user", None, 0, False))

# As a program might spell them, and as every report must show them.
HOSTILE_NAMES = {
    b"a;b": "a;b",
    b"</script><script>alert(1)</script>": "</script><script>alert(1)</script>",
    b"<!--<script><img src=x onerror=alert(2)>": "<!--<script><img src=x onerror=alert(2)>",
    b"\"double\" 'single' \\ &amp; ]]> {}": "\"double\" 'single' \\ &amp; ]]> {}",
    b"\x1b[31mred\x07\nline": "\\x1b[31mred\\x07\\x0aline",
    b"bad\xff\xc3 caf\xc3\xa9": "bad\\xff\\xc3 café",
    b"@title@ <!-- profile --> __proto__": "@title@ <!-- profile --> __proto__",
}
# The one of tests/programs/viewer/odd_names.c.
ODD_NAME = "<script>;'\\x1b\\xff"


def encode(value, out):
    """A tuple is a record, and a list is a table."""
    if isinstance(value, int):
        while value > 127:
            out.append(value & 127 | 128)
            value >>= 7
        out.append(value)
    elif isinstance(value, str):
        encode(value.encode(), out)
    elif isinstance(value, bytes):
        encode(len(value), out)
        out += value
    else:
        if isinstance(value, list):
            encode(len(value), out)
        for part in value:
            encode(part, out)


class Table(dict):
    def id(self, entry):
        return NONE if entry is None else self.setdefault(entry, len(self))


class Handmade:
    def __init__(self, metric="cpu", command="./app"):
        self.metric = metric
        self.command = command
        self.files, self.functions, self.frames, self.stacks, self.threads, self.regions = (Table() for _ in range(6))
        self.declared_at = {}
        self.nameless = set()
        self.tids = {NO_THREAD: 0}
        self.samples = []
        self.heap = []
        self.warnings = []
        self.now = 0

    def stack(self, frames, parent=NONE):
        """Frames, or names of the user's functions, from the root."""
        for frame in frames:
            name, origin, file, line, inlined = frame if isinstance(frame, Frame) else Frame(frame)
            file, origin = self.files.id(file and str(file)), ORIGINS.index(origin)
            module = origin if origin < len(MODULES) else NONE
            declared_at = self.declared_at.get(name, 0)
            function = self.functions.id((name, name, file, declared_at, module, origin, name in self.nameless))
            parent = self.stacks.id((parent, self.frames.id((function, file, line, inlined))))
        return parent

    def add(self, stack, weight, thread="app", region=(), waiting=False, metric=None):
        """One sample, in the current millisecond."""
        inner = NONE
        for name in region:
            inner = self.regions.id((inner, name))
        stack = stack if isinstance(stack, int) else self.stack(stack)
        metric = METRICS.index(metric or self.metric)
        self.samples.append((stack, self.threads.id(thread), inner, metric, waiting, self.now, weight, 1))

    def run(self, frames, milliseconds, **options):
        stack = self.stack(frames)
        for _ in range(milliseconds):
            self.add(stack, MS, **options)
            self.now += MS

    def save(self, path):
        own = [sample for sample in self.samples if sample[3] == METRICS.index(self.metric)]
        total = sum(sample[6] for sample in own)
        waits = [sample[6] for sample in own if sample[4]]
        heap_bytes = 1 if self.heap else 0
        trust = ("perf", 1000, heap_bytes, len(own), 0, total, 0, 0, total, 0, 0, sum(waits), len(waits))
        threads = [(0, self.tids.get(name, 100 + index), name) for index, name in enumerate(self.threads)]
        body = bytearray()
        encode((METRICS.index(self.metric), time.time_ns(), self.now, MS, trust, [], self.warnings), body)
        encode((list(self.files), MODULES, list(self.functions), list(self.frames), list(self.stacks)), body)
        encode(([(100, "app", self.command, 0, self.now)], threads, list(self.regions), self.samples, self.heap), body)
        path.write_bytes(b"profrtz\n\x01" + zlib.compress(body, 1))
        return path

    def export(self, tree, format, *arguments):
        output = tree.folder / f"out.{format}"
        tree.report(
            "--format",
            format,
            "-o",
            output,
            "--with-arguments",
            *arguments,
            self.save(tree.folder / "handmade.profrtz"),
        )
        return output


SOURCE = """\
void parse(char* text) {
  scan(text);  // if (a < b && c) </script>
  malloc(16);
}
"""


def compiler_run(folder, parse=300):
    """One second: parse 40% (scan 30%, malloc 10%), then emit 35%, then pack 25% on a second thread."""
    source = folder / "parse.c"
    source.write_text(SOURCE + "\n" * 40 + "const char* far_from_any_sample;\n")
    profile = Handmade()
    profile.declared_at["parse"] = 1
    malloc = Frame("malloc", "runtime")
    scan = Frame("scan", inlined=True)
    profile.run(["main", Frame("parse", file=source, line=2), scan], parse, region=["front", "lexing"])
    profile.run(["main", Frame("parse", file=source, line=3), malloc], 100, region=["front"])
    profile.run(["main", "emit"], 200)
    profile.run(["main", "emit", malloc], 150)
    profile.run(["pack", Frame("deflate", "library")], 250, thread="packer")
    return profile


def hostile_run():
    """Each hostile name is a function, a file, a thread, a region and a warning."""
    profile = Handmade(command=b" ".join(HOSTILE_NAMES))
    for name in HOSTILE_NAMES:
        file = "/missing/" + HOSTILE_NAMES[name]
        profile.run(["main", Frame(name, file=file, line=1)], 10, thread=name, region=[name])
        profile.warnings.append(name)
    return profile


def heap_run():
    """`grow` allocates 3 MiB in 3 blocks, and `churn` 1 MiB in 1,024."""
    profile = Handmade("alloc-bytes")
    for name, size, count in [("grow", 3 << 20, 3), ("churn", 1 << 20, 1024)]:
        profile.add(["main", name], size)
        profile.add(["main", name], count, metric="alloc-count")
        profile.now += 50 * MS
    profile.heap = [(0, 1 << 20), (25 * MS, 4 << 20), (75 * MS, 2 << 20)]
    return profile


def wall_run():
    """`work` runs for 200 ms; then `fetch` runs for 200 ms and waits for 600 ms, which is one sample."""
    profile = Handmade("wall")
    profile.run(["main", "work"], 200)
    profile.run(["main", "fetch"], 200)
    profile.now += 599 * MS
    profile.add(["main", "fetch"], 600 * MS, waiting=True)
    profile.now += MS
    return profile


def deep_run(depth):
    profile = Handmade()
    profile.run(["main", *(f"level_{level % 1000}" for level in range(depth - 2)), "bottom"], 10)
    return profile
