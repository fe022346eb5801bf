"""--sysroot: a program is recorded in one place, and its files are then moved under another root."""

import gzip
import json
import re
import shutil
import signal
import textwrap
import urllib.request

import pytest
from servers import started
from support import ROOT, lean_env, need
from toolchains import write_files

LOOP = "for (volatile long turn"


class Moved:
    """`app` is built and recorded in `home`. `move` takes that folder to the same path under `root`."""

    def __init__(self, tree):
        self.tree = tree
        self.home = tree.folder / "home"
        self.root = tree.folder / "root"
        self.there = self.inside(self.home)
        self.home.mkdir()
        self.root.mkdir()
        shutil.copy(ROOT / "tests/programs/names/busy.c", self.home)

    def inside(self, path):
        return self.root / path.relative_to("/")

    def build(self, *flags, **options):
        return self.tree.build(self.home / "busy.c", "-Wl,--build-id", *flags, name="home/app", **options)

    def move(self):
        """By copying, which changes the files' inodes as a copy from another machine does."""
        shutil.copytree(self.home, self.there, symlinks=True)
        shutil.rmtree(self.home)

    def report(self, *arguments):
        return self.tree.report("--sysroot", self.root, *arguments)


@pytest.fixture
def place(tree):
    return Moved(tree)


@pytest.fixture
def moved(place):
    place.tree.profile(place.build())
    place.move()
    return place


def test_the_warning_for_a_missing_file_names_the_option(moved):
    result = moved.tree.report()
    assert "busy" not in result.stdout and "--sysroot" in result.stdout + result.stderr


def test_names_source_and_instructions_come_from_the_sysroot(moved):
    assert LOOP in moved.report("--lines").stdout
    listing = moved.report("--annotate", "^busy$", "--asm", "--top", "0").stdout
    assert "<clock>" in listing and re.search(r"busy\.c:\d+  " + re.escape(LOOP), listing)
    # The first report kept them.
    shutil.rmtree(moved.root)
    assert LOOP in moved.tree.report("--lines").stdout


def test_an_absolute_link_stays_inside(moved):
    (moved.there / "app").rename(moved.root / "real")
    (moved.there / "app").symlink_to("/real")
    (moved.there / "busy.c").rename(moved.root / "real.c")
    (moved.there / "busy.c").symlink_to("/real.c")
    assert LOOP in moved.report("--lines").stdout


def test_a_link_to_this_machine_s_file_is_not_followed(moved):
    outside = (moved.there / "app").rename(moved.tree.folder / "outside")
    (moved.there / "app").symlink_to(outside)
    result = moved.report()
    assert "busy" not in result.stdout and "does not exist" in " ".join((result.stdout + result.stderr).split())


def test_another_build_is_not_used(moved):
    moved.tree.build(moved.there / "busy.c", "-O1", "-Wl,--build-id", name=moved.there / "app")
    result = moved.report()
    assert "busy" not in result.stdout and "build id" in " ".join((result.stdout + result.stderr).split())


def test_an_edited_source_is_not_shown(moved):
    source = moved.there / "busy.c"
    source.write_text("\n" + source.read_text())
    lines = moved.report("--lines").stdout
    assert "busy.c:" in lines and LOOP not in lines and "clock()" not in lines


def test_this_machine_s_file_serves_if_it_is_the_one_that_ran(place):
    place.tree.profile(place.build())
    assert LOOP in place.report("--lines").stdout


def test_debug_files_come_from_its_own_folder_for_them(place):
    tree = place.tree
    app = place.build()
    build_id = re.search(r"Build ID: (\w+)", tree.run("readelf", "-n", app).stdout)[1]
    link = place.root / f"usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug"
    link.parent.mkdir(parents=True)
    link.symlink_to("/usr/lib/debug/elsewhere")
    tree.run("objcopy", "--only-keep-debug", app, place.root / "usr/lib/debug/elsewhere")
    tree.run("strip", app)
    tree.profile(app)
    place.move()
    assert LOOP in place.report("--lines").stdout
    assert f"debug info: in {link}" in tree.run("profrt", "check", "--sysroot", place.root, app).stdout


def test_lean_s_lines_come_from_the_sysroot(place):
    main = """
        def spin (n : Nat) : Nat := Id.run do
          let mut sum := 0
          for i in [0:n] do
            sum := (sum * 31 + i) % 1000003
          return sum
        def main (arguments : List String) : IO Unit := IO.println (spin (100000000 + arguments.length))
    """
    lakefile = 'name = "app"\n[[lean_exe]]\nname = "app"\nroot = "Main"\n'
    write_files(place.home, {"lakefile.toml": lakefile, "Main.lean": textwrap.dedent(main)})
    place.tree.run("lake", "build", "app", cwd=place.home, env=lean_env())
    place.tree.run("profrt", "record", "--", place.home / ".lake/build/bin/app")
    place.tree.forget_names()
    place.move()
    assert "spin (for loop, line 4)" in place.report().stdout
    assert "for i in [0:n] do" in place.report("--annotate", "^spin").stdout


def test_the_page_s_command_keeps_it(moved):
    page = moved.tree.report("--sysroot", "root", "--format", "html").stdout
    contents = json.loads(re.search(r'id="contents">(.*?)</script>', page)[1])
    assert ["--sysroot", str(moved.root)] in contents["command"]["options"]


def test_serve_takes_it(place):
    tree = place.tree
    tree.profile(place.build(), env={"PROFRT_KEEP": "1h"})
    place.move()
    with started(tree, "profrt", "serve", "profrt-out", "--listen", "127.0.0.1:0", "--sysroot", "root") as server:
        address = re.search(r"http://\S+/", server.stderr.readline())[0]
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address, timeout=120) as answer:
            body = answer.read()
        server.send_signal(signal.SIGTERM)
    assert b'"busy"' in (gzip.decompress(body) if body.startswith(b"\x1f\x8b") else body)


def test_check_finds_a_command_and_its_libraries_there_alone(place):
    tree = place.tree
    for folder in ("usr/bin", "usr/lib", "opt"):
        (place.root / folder).mkdir(parents=True)
    tree.build("tests/programs/names/library.c", "-shared", "-fPIC", name="root/opt/real.so", link=False)
    (place.root / "usr/lib/libonly.so").symlink_to("/opt/real.so")
    shutil.copy(place.root / "opt/real.so", tree.folder / "libonly.so")
    tree.build(place.home / "busy.c", "-Wl,--no-as-needed", "-L.", "-lonly", name="root/usr/bin/tool", link=False)
    for name in ("tool", "/usr/bin/tool", "root/usr/bin/tool"):
        text = tree.run("profrt", "check", "--sysroot", "root", name).stdout
        assert re.search("libonly.so: .*, symbols, debug info", text) and "libc.so.6: not found" in text


@pytest.mark.parametrize("command", [["profrt-report"], ["profrt", "check", "ls"], ["profrt", "serve", "out"]])
def test_it_must_be_a_folder(tree, command):
    assert "--sysroot" in tree.run(*command, "--sysroot", "nowhere", status=2).stderr


@pytest.mark.ports
@pytest.mark.parametrize("flags", [[], ["-fno-pie", "-no-pie", "-Wl,-z,force-bti,-z,pac-plt"]], ids=["plain", "bti"])
def test_an_aarch64_profile_is_reported_here(place, flags):
    tree = place.tree
    link = tree.run("profrt", "flags", "--lang", "c", "--target", "arm64").stdout.split()
    app = place.build(*flags, *link, compiler="aarch64-linux-gnu-gcc", link=False)
    shutil.copytree("/usr/aarch64-linux-gnu/lib", place.root / "lib", ignore=shutil.ignore_patterns("*.a", "*san*"))
    # A processor that checks neither, since Debian's libc has no landing pads and signs no PLT slots.
    tree.profile(need("qemu-aarch64"), "-cpu", "cortex-a72", "-L", place.root, app)
    place.move()
    assert tree.folded("--sysroot", place.root, "--full").share_under("^__libc_start_main$") > 0
    assert LOOP in place.report("--lines").stdout
    listing = place.report("--annotate", "^busy$", "--asm", "--top", "0").stdout
    assert re.search(r"\bbl +[0-9a-f]+ <clock>", listing) and "not an instruction" not in listing
