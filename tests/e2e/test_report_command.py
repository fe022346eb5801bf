"""profrt-report as a command: its usage, its errors, its files and the terminal."""

import fcntl
import os
import pty
import shutil
import struct
import subprocess
import termios

import pytest
from support import ROOT

SAVED = ROOT / "tests/programs/report/version1.profrtz"


def on_terminal(tree, *arguments, env=None, columns=60):
    """What the command prints to a terminal of that width."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    environment = tree.environment({"TERM": "xterm", "NO_COLOR": "", "COLUMNS": "", **(env or {})})
    output = b""
    with subprocess.Popen(["profrt-report", *arguments], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        try:
            while chunk := os.read(ours, 65536):
                output += chunk
        except OSError:
            os.close(ours)
    return output.decode()


def test_help_has_examples_and_the_version_a_number(tree):
    assert "Examples:" in tree.report("--help").stdout
    assert tree.report("--version").stdout.split()[1][0].isdigit()


@pytest.mark.parametrize(
    "arguments",
    [
        ["--no-such-option"],
        ["--format", "png"],
        ["--focus", "("],
        ["--focus"],
        ["--from", "soon"],
        ["--from", "2", "--to", "1"],
        ["--top", "-1"],
        ["--min-percent", "nan"],
        ["--by", "colour"],
        ["--by", "label:"],
        ["--by", "label:tenant", "--format", "folded"],
        ["--label", "tenant"],
        ["--metric", "cycles"],
        ["--lines", "--format", "folded"],
        ["--open", "--format", "json"],
    ],
    ids=" ".join,
)
def test_wrong_usage_gives_status_2_and_names_the_option(tree, arguments):
    result = tree.report(SAVED, *arguments, status=2)
    assert arguments[0] in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "PROFRT=1"),
        (["missing"], "No such file"),
        (["."], "holds no profile"),
        ([SAVED, "--diff", "missing"], "No such file"),
        ([SAVED, "--focus", "compote"], "Did you mean: compute"),
        ([SAVED, "--callers", "compote"], "Did you mean: compute"),
        ([SAVED, "--from", "10m"], "runs from 0 to"),
        ([SAVED, "--metric", "live-bytes"], "heap profiles"),
        ([SAVED, "--metric", "wall"], "PROFRT=wall"),
        ([SAVED, "--label", "tenant=a"], "profrt_label"),
        ([SAVED, "--bench"], "no measured iteration"),
        ([SAVED, "-o", "no/such/folder.txt"], "cannot write"),
        ([SAVED, "-o", "/dev/full"], "No space left"),
    ],
)
def test_no_report_gives_status_1_and_the_cause(tree, arguments, message):
    result = tree.report(*arguments, status=1)
    assert message in result.stderr
    assert result.stdout == ""


def test_a_run_too_short_for_a_sample_says_so(tree):
    (tree.folder / "brief.c").write_text("int main(void) { return 0; }\n")
    tree.profile(tree.build(tree.folder / "brief.c"), env={"PROFRT_HZ": 1, "PROFRT_CLOCK": "posix"})
    assert "too short" in tree.report(status=1).stderr


def test_an_unreadable_file_among_good_ones_is_a_warning(tree):
    (tree.folder / "bad.profrt").write_text("not a profile")
    result = tree.report("bad.profrt", SAVED)
    assert "warning" in result.stderr
    assert "bad.profrt" in result.stderr
    assert "compute" in result.stdout
    assert "bad.profrt" in tree.report("bad.profrt", status=1).stderr


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("a.txt", "text"),
        ("a.folded", "folded"),
        ("a.json", "json"),
        ("a.SVG", "svg"),
        ("a.html", "html"),
        ("a.pb.gz", "pprof"),
        ("a.speedscope.json", "speedscope"),
        ("a.firefox.json", "firefox"),
        ("a.profrtz", "saved"),
    ],
)
def test_the_extension_picks_the_format(tree, file, name):
    assert tree.report(SAVED, "-o", file).stdout == ""
    tree.report(SAVED, "--format", name, "-o", "named")
    assert (tree.folder / file).read_bytes() == (tree.folder / "named").read_bytes()


def test_no_profile_and_no_earlier_report_is_lost_to_a_mistake(tree):
    shutil.copy(SAVED, tree.folder / "a.profrtz")
    assert "overwrite" in tree.report("a.profrtz", "-o", "a.profrtz", status=1).stderr
    (tree.folder / "report.txt").write_text("earlier")
    tree.report("a.profrtz", "--focus", "nothing", "-o", "report.txt", status=1)
    assert (tree.folder / "report.txt").read_text() == "earlier"


def test_open_hands_the_page_to_the_browser(tree):
    shutil.copy(SAVED, tree.folder / "a $(b).profrtz")
    tree.report("a $(b).profrtz", "--open", env={"BROWSER": "cp %s shown.html"})
    assert (tree.folder / "shown.html").read_text().lower().startswith("<!doctype html")
    assert "a $(b).profrtz.html yourself" in tree.report("a $(b).profrtz", "--open", env={"BROWSER": "false"}).stderr


def test_a_terminal_gets_colour_and_lines_that_fit(tree):
    assert "\033[1m" in on_terminal(tree, SAVED)
    plain = on_terminal(tree, SAVED, env={"NO_COLOR": "1"})
    assert "\033" not in plain
    assert 50 < max(len(line) for line in plain.splitlines()) <= 60
    assert "\033" not in tree.report(SAVED).stdout


def test_a_terminal_gets_no_binary_format(tree):
    assert "is not text" in on_terminal(tree, SAVED, "--format", "pprof")
