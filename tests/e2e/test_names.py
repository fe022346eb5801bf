"""Where names come from, in profiles of real runs."""

import json
import shutil
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest
from handmade import Handmade
from support import need
from toolchains import SPIN

PROGRAMS = "tests/programs/names"


def leaf_share(folded, name):
    return folded.share(lambda frames: frames[-1] == name)


def test_inlined_functions_are_shown_with_their_scopes(tree):
    tree.profile(tree.build(f"{PROGRAMS}/inlined.cpp"))
    expected = ["shapes::outer", "shapes::(anonymous namespace)::Grid::walk"]
    assert tree.folded().share(lambda frames: frames[-3:-1] == expected) > 0.7


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_function_is_placed_at_its_declaration_and_its_lines_where_they_are(tree, compiler):
    tree.profile(tree.build(f"{PROGRAMS}/included_body.c", compiler=compiler))
    functions = json.loads(tree.report("--format", "json").stdout)["functions"]
    [work] = [function for function in functions if function["name"] == "work"]
    assert (Path(work["file"]).name, work["line"]) == ("included_body.c", 4)
    assert "included_body.inc:1" in tree.report("--lines").stdout


def test_a_debug_dir_that_is_no_folder_gets_a_warning(tree):
    tree.profile(tree.build(f"{PROGRAMS}/inlined.cpp"))
    assert "--debug-dir typo was not searched: No such file" in tree.report("--debug-dir", "typo").stderr
    assert "was not searched" not in tree.report("--debug-dir", ".").stderr


@pytest.mark.parametrize("build_id", ["-Wl,--build-id", "-Wl,--build-id=none"])
def test_a_rebuilt_program_is_not_misnamed(tree, build_id):
    program = tree.build(f"{PROGRAMS}/inlined.cpp", build_id)
    tree.profile(program)
    (tree.folder / "old").mkdir()
    shutil.copy(program, tree.folder / "old/kept")
    tree.build(f"{PROGRAMS}/inlined.cpp", build_id, "-Dshapes=others")

    report = tree.report("--format", "folded")
    assert "others" not in report.stdout and "shapes" not in report.stdout
    assert report.stderr.count("was rebuilt") == 1 and "--debug-dir" in report.stderr
    assert tree.folded("--debug-dir", "old").share_under("^shapes::outer$") > 0.7


def test_the_vdso_a_stripped_libc_and_generated_code_have_names(tree):
    perf_map = Path(tree.profile(tree.build(f"{PROGRAMS}/calls_out.c")).stdout.strip())
    (tree.folder / "empty").mkdir()
    try:
        folded = tree.folded("--debug-dir", "empty")
    finally:
        perf_map.unlink()
    assert folded.share_under("__vdso_clock_gettime") > 0.1
    assert leaf_share(folded, "memmove") > 0.2
    assert leaf_share(folded, "JS:count down") > 0.2
    assert leaf_share(tree.folded(), "JS:count down") > 0.2
    tree.forget_names()
    assert str(perf_map) in tree.report().stderr


def unused_loopback_socket():
    holder = socket.socket()
    holder.bind(("127.0.0.1", 0))
    return holder


def wait_until_served(url, server):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 60
    while server.poll() is None and time.monotonic() < deadline:
        try:
            return opener.open(url, timeout=10).close()
        except OSError:
            time.sleep(0.1)
    pytest.fail(f"debuginfod does not serve {url}")


@pytest.fixture
def stripped_run(tree):
    """A profile of a stripped program, whose unstripped original is in `served`."""
    program = tree.build(f"{PROGRAMS}/inlined.cpp", "-Wl,--build-id=0x0011223344556677")
    (tree.folder / "served").mkdir()
    shutil.copy(program, tree.folder / "served")
    tree.run("strip", program)
    tree.profile(program)
    return program


def test_a_stripped_program_gets_one_warning(tree, stripped_run):
    assert tree.report().stderr.count("stripped, so") == 1


@pytest.mark.parametrize(("named", "nameless", "warns"), [(200, 1, False), (200, 3, True), (5, 1, True)])
def test_a_stray_sample_in_a_stripped_library_gets_none(tree, named, nameless, warns):
    profile = Handmade()
    profile.warnings.append("libz.so is stripped, so some functions are shown as MODULE+0xSTART.")
    profile.nameless.add("libz.so+0x10")
    profile.run(["main"], named)
    profile.run(["main", "libz.so+0x10", "callback"], nameless)
    assert ("stripped, so" in tree.report(profile.save(tree.folder / "run.profrtz")).stderr) == warns


def client_env(tree, url):
    return {"DEBUGINFOD_URLS": url, "DEBUGINFOD_CACHE_PATH": tree.folder / "cache", "no_proxy": "127.0.0.1"}


def test_debuginfod_supplies_debug_info_and_deleted_programs(tree, stripped_run):
    shim = tree.build(f"{PROGRAMS}/loopback_only.c", "-shared", "-fPIC", link=False)
    with unused_loopback_socket() as holder:
        port = holder.getsockname()[1]
    command = [need("debuginfod"), "-p", str(port), "-d", ":memory:", "-F", "served"]
    with subprocess.Popen(command, cwd=tree.folder, env=tree.environment({"LD_PRELOAD": shim})) as server:
        try:
            url = f"http://127.0.0.1:{port}"
            wait_until_served(f"{url}/buildid/0011223344556677/debuginfo", server)
            assert tree.folded().share_under("Grid::walk") == 0
            assert tree.folded(env=client_env(tree, url)).share_under("Grid::walk") > 0.7
            stripped_run.unlink()
            assert tree.folded(env=client_env(tree, url)).share_under("Grid::walk") > 0.7
        finally:
            server.kill()


def test_a_debuginfod_server_that_is_down_costs_one_warning(tree, stripped_run):
    with unused_loopback_socket() as holder:
        report = tree.report(env=client_env(tree, f"http://127.0.0.1:{holder.getsockname()[1]}"))
    assert report.stderr.count("No debug info came from") == 1


def test_stripped_programs_share_one_warning(tree):
    shutil.copy(tree.build(SPIN, "-s", name="first"), tree.folder / "second")
    tree.run("profrt", "record", "sh", "-c", "./first 20 && ./second 20 && ./first 20")
    (warning,) = [line for line in tree.report().stderr.splitlines() if "stripped," in line]
    assert warning.count("first") == warning.count("second") == 1
