"""Follows the manual's pages as a reader would, top to bottom in one shell.

A block fenced as `sh` is run, and one fenced as `LANGUAGE FILE` is saved as that file.
"""

import re
import shlex

import pytest
from support import ROOT, lean_env, need

REPORTS = re.compile(r"profrt-report|cargo profrt|profrt lake exe")
MARK = "=== next block ==="


@pytest.mark.parametrize(
    ("page", "hot_function"),
    [
        ("c-and-cpp", "collatz"),
        ("rust", "collatz"),
        pytest.param("lean", "collatz", marks=pytest.mark.slow),
        ("command", "main"),
    ],
)
def test_every_command_works_and_every_report_names_the_hot_function(tree, page, hot_function):
    env = {"CMAKE_PREFIX_PATH": tree.prefix, "PKG_CONFIG_PATH": tree.prefix / "lib/pkgconfig", "PREFIX": tree.prefix}
    if page == "lean":
        env.update(lean_env())
    if page == "rust":
        need("cargo")

    script, commands = [], []
    text = (ROOT / f"docs/{page}.md").read_text()
    for language, file, body in re.findall(r"^```(\S+) ?(.*?)\n(.*?)^```$", text, re.M | re.S):
        if file:
            script.append(f"printf %s {shlex.quote(body)} > {shlex.quote(file)}\n")
        elif language == "sh":
            script.append(f"{body}echo {MARK}\n")
            commands.append(body)
    outputs = tree.run("bash", "-euxo", "pipefail", "-c", "".join(script), env=env).stdout.split(MARK)

    reports = [(body, output) for body, output in zip(commands, outputs[:-1], strict=True) if REPORTS.search(body)]
    assert reports
    for body, output in reports:
        assert re.search(rf"%.*{hot_function}", output), f"{body}\n{output}"
