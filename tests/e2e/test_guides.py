"""Follows each guide as a reader would, from the slow example to the measured fix.

A block fenced as `sh` is run, and one fenced as `diff FILE` is the reader's edit of that file. Blocks fenced as `text`
show real output. Its figures vary, so only the finding and its line are compared.
"""

import re
import shlex
import shutil
import sys

import pytest
from support import ROOT, lean_env, need

MARK = "=== next block ==="
FINDING = re.compile(r"^ *[\d.]+% ([a-z-]+) in (\S+:\d+)$", re.M)
REPLACE = """
import pathlib, sys
path, old, new = pathlib.Path(sys.argv[1]), *sys.argv[2:]
assert path.read_text().count(old) == 1, f"{path} does not have the lines that the guide replaces"
path.write_text(path.read_text().replace(old, new))
"""


def edit_command(file, diff):
    old, new = ("".join(line[1:] for line in diff.splitlines(True) if line[0] == sign) for sign in "-+")
    return shlex.join([sys.executable, "-c", REPLACE, file, old, new])


def follow(tree, text, env):
    """Runs the page in one shell, and returns the output of each `sh` block."""
    script = []
    for language, file, body in re.findall(r"^```(\S+) ?(.*?)\n(.*?)^```$", text, re.M | re.S):
        if language == "diff":
            script.append(f"{edit_command(file, body)}\n")
        elif language == "sh":
            script.append(f"{body}echo {MARK}\n")
    return tree.run("bash", "-euxo", "pipefail", "-c", "".join(script), env=env).stdout.split(MARK)[:-1]


@pytest.mark.parametrize(
    ("page", "example"),
    [("c-and-cpp", "slow-cpp"), ("rust", "slow-rust"), pytest.param("lean", "slow-lean", marks=pytest.mark.slow)],
)
def test_a_guide_finds_the_mistake_that_it_shows_and_its_edit_removes_it(tree, page, example):
    env = {"SOURCE": tree.folder / "source"}
    if page == "lean":
        env.update(lean_env())
    if page == "rust":
        need("cargo")
    leftovers = shutil.ignore_patterns(".lake", "target", "profrt-out")
    shutil.copytree(ROOT / "examples" / example, env["SOURCE"] / "examples" / example, ignore=leftovers)
    text = (ROOT / f"docs/guide-{page}.md").read_text()
    [(kind, place)] = set(FINDING.findall(text))

    report, cause, _, comparison = follow(tree, text, env)

    assert (kind, place) in FINDING.findall(report), report
    assert re.search(rf"% +{place.split(':')[1]}  ", cause), cause
    assert "no source lines" not in cause
    assert "Remedy: " in cause
    assert (tree.folder / example / "profile.html").exists()
    assert re.search(rf"^ *went .* {kind} in ", comparison, re.M), comparison
