"""The variables: bad values, set-uid programs, and what is already in the profile's folder."""

import os
import shutil

import pytest
from hosts import UNPRIVILEGED, build_program, open_to_all, profiles
from support import OWN_NAMES

NUMBERS = ["0", "-5", "1.5", "many", "1 2", "99999999999999999999999", "18446744073709551617"]
WORDS = ["2", "maybe", "two\nlines\x1b[2J", "x" * 10_000]
BAD_VALUES = {
    "PROFRT_HZ": [*NUMBERS, "1000000"],
    "PROFRT_MAX_MB": NUMBERS,
    "PROFRT_HEAP_BYTES": NUMBERS,
    "PROFRT_CLOCK": WORDS,
    "PROFRT_SIGNAL": [*WORDS, "SIGKILL"],
    "PROFRT_PAUSED": WORDS,
    "PROFRT_QUIET": WORDS,
    "PROFRT_RUN": ["maybe", "f" * 17],
}


@pytest.fixture(scope="module")
def busy(module_tree):
    return build_program(module_tree, "busy")


def need_root():
    if os.geteuid() != 0:
        pytest.skip("only root can act as two users")


def complaints(result):
    assert result.stdout == "ok\n" and "\x1b" not in result.stderr
    return [line for line in result.stderr.splitlines() if not line.startswith("profrt: recording to ")]


@pytest.mark.parametrize("variable", BAD_VALUES)
def test_a_bad_value_gets_one_line_and_the_program_is_profiled(tree, busy, variable):
    for value in BAD_VALUES[variable]:
        [line] = complaints(tree.profile(busy, 0.1, env={variable: value}))
        assert line.startswith(f"profrt: {variable} must be ") and len(line) < 300
        assert tree.folded(*OWN_NAMES).share_under("^hot_busy") > 0.5


@pytest.mark.parametrize("value", WORDS, ids=range(len(WORDS)))
def test_a_bad_mode_gets_one_line_and_no_profile(tree, busy, value):
    [line] = complaints(tree.run(busy, 0, env={"PROFRT": value}))
    assert line.startswith("profrt: PROFRT must be 1, cpu, wall, heap, standby or 0")
    assert profiles(tree) == []


@pytest.mark.parametrize("value", ["", "0", " Off ", "FALSE", "no"])
def test_each_way_to_say_off_is_silent_whatever_the_other_variables_hold(tree, busy, value):
    result = tree.run(busy, 0, env={"PROFRT": value, "PROFRT_HZ": "wrong"})
    assert (result.stdout, result.stderr, os.listdir(tree.folder)) == ("ok\n", "", [])


@pytest.mark.parametrize("value", ["1", " CPU ", "True", "on", "yes\n"])
def test_each_way_to_say_on_records_and_says_where(tree, busy, value):
    result = tree.run(busy, 0, env={"PROFRT": value, "PROFRT_CLOCK": " Posix ", "PROFRT_HZ": " 500 "})
    assert complaints(result) == [] and result.stderr.count("\n") == 1
    assert any(str(profile) in result.stderr for profile in profiles(tree))


@pytest.mark.parametrize("bits", [0o4755, 0o2755], ids=["set-uid", "set-gid"])
def test_a_set_uid_program_ignores_the_variables(prefix, busy, bits):
    need_root()
    with open_to_all(prefix) as tree:
        if os.statvfs(tree.folder).f_flag & os.ST_NOSUID:
            pytest.skip("the temporary folder is mounted nosuid")
        # It belongs to a second user with no privilege.
        program = shutil.copy(busy, tree.folder)
        os.chown(program, 65533, 65533)
        os.chmod(program, bits)
        result = tree.profile(program, 0, env={"PROFRT_HZ": "wrong"}, **UNPRIVILEGED)
        assert (result.stdout, result.stderr, os.listdir(tree.folder)) == ("ok\n", "", ["busy"])
        os.chmod(program, 0o755)
        tree.profile(program, 0, **UNPRIVILEGED)
        assert profiles(tree) != []


def test_a_profile_overwrites_no_file_and_follows_no_link(tree, busy):
    # The shell's pid, which exec keeps, is in the profile's name.
    script = """
        mkdir profrt-out && cd profrt-out && echo kept > ../target && echo kept > busy.$$.profrt &&
        ln -s ../target busy.$$-2.profrt && ln -s ../absent busy.$$-3.profrt && mkfifo busy.$$-4.profrt &&
        cd .. && echo $$ && exec "$0" 0.1
    """
    pid, verdict = tree.profile("sh", "-c", script, busy).stdout.split()
    folder = tree.folder / "profrt-out"
    assert verdict == "ok" and not (tree.folder / "absent").exists()
    assert (tree.folder / "target").read_text() == (folder / f"busy.{pid}.profrt").read_text() == "kept\n"
    assert tree.folded(folder / f"busy.{pid}-5.profrt").share_under("^hot_busy") > 0.5


def test_a_folder_that_is_another_users_link_is_refused_and_ones_own_is_followed(tree, busy):
    need_root()
    tree.folder.chmod(0o1777)
    (tree.folder / "target").mkdir()
    (tree.folder / "profrt-out").symlink_to("target")
    os.lchown(tree.folder / "profrt-out", 65534, 65534)
    for spelling in ["profrt-out", "profrt-out/", "profrt-out/.", "profrt-out/inner"]:
        [line] = complaints(tree.profile(busy, 0, env={"PROFRT_OUT": spelling}))
        assert "a link that another user made" in line and os.listdir(tree.folder / "target") == []
    os.lchown(tree.folder / "profrt-out", 0, 0)
    assert complaints(tree.profile(busy, 0)) == [] and profiles(tree) != []
