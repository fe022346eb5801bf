"""Follows docs/embedding.md, which builds the example interpreter, and then runs that."""

import re

import pytest
from support import ROOT

SAMPLE = ROOT / "examples/interpreter/sample.tiny"


@pytest.fixture(scope="module")
def page_outputs(module_tree):
    """Saves the blocks that name a file, and runs those fenced as `sh`."""
    outputs = []
    text = (ROOT / "docs/embedding.md").read_text()
    for language, file, body in re.findall(r"^```(\S+) ?(.*?)\n(.*?)^```$", text, re.M | re.S):
        if file:
            (module_tree.folder / file).write_text(body)
        elif language == "sh":
            outputs.append(module_tree.run("bash", "-euc", body, env={"SOURCE": ROOT}).stdout)
    return outputs


@pytest.fixture(scope="module")
def tiny(module_tree, page_outputs):
    return module_tree.folder / "tiny"


def test_the_pages_reports_show_the_scripts_functions(page_outputs):
    first, for_authors, for_users = page_outputs
    assert re.search(r"%.* top .*puzzle\.script:1\n(.*\n)*.*%.* solve .*puzzle\.script:12\n", first)
    for name in (" fib ", "collatz [jit]", "tiny::"):
        assert name in for_authors
    assert re.search(r"by self\n.*% +(fib|collatz)", for_users)
    assert "tiny::" not in for_users


@pytest.mark.parametrize(("flags", "collatz"), [([], "collatz [jit]"), (["--no-jit"], "collatz")])
def test_each_task_has_its_own_whole_stack_of_the_scripts_functions(tree, tiny, flags, collatz):
    assert tree.run(tiny, "--profile", *flags, SAMPLE).stdout == "382\n2178308\n"
    folded = tree.folded("--region", "run", "--hide", "^tiny::", "--just-my-code")
    assert folded.whole_share() > 0.99
    recursion = folded.share(lambda frames: frames == ["sum_fibs", "fib"])
    loop = folded.share(lambda frames: frames == ["longest_chain", collatz])
    assert min(recursion, loop) > 0.03 and recursion + loop > 0.85, folded.stacks


@pytest.mark.parametrize("flags", [[], ["--no-jit"]])
def test_the_evaluator_and_the_compiler_agree_and_record_nothing_unasked(tree, tiny, flags):
    cases = {
        "a + b * 2": 13,
        "a - b - 1": 3,
        "a / b": 2,
        "a % b": 1,
        "a / 0 + a % 0": 0,
        "b - a": 2**64 - 4,
        "(a < b) + 2 * (b < a)": 2,
        "if a < b { 1 }": 0,
        "if b < a { 1 } else { 2 }": 1,
        "c = 1; while b { c = c * a; b = b - 1 }; c": 343,
    }
    functions = [f"fn f{index}(a, b) {{ {body} }}\n" for index, body in enumerate(cases)]
    calls = "; ".join(f"print f{index}(7, 3)" for index in range(len(cases)))
    (tree.folder / "a.tiny").write_text("".join(functions) + f"fn main() {{ {calls} }}")
    assert [int(line) for line in tree.run(tiny, *flags, "a.tiny").stdout.split()] == list(cases.values())
    assert not (tree.folder / "profrt-out").exists()


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("fn main() {\n f() }", "a.tiny:2: there is no function f"),
        ("fn main() { main(1) }", "wrong number of arguments"),
        ("fn main() { x }", "there is no variable x"),
        ("fn main() { 1 +", "expected a name or a value"),
        ("fn main() { " + "(" * 1000, "nested too deeply"),
        ("fn f() {}", "has no function main"),
        ("fn main() { 1 + main() }", "the recursion is too deep in main"),
    ],
    ids=lambda text: text[:20],
)
def test_a_wrong_script_gets_a_message(tree, tiny, script, message):
    (tree.folder / "a.tiny").write_text(script)
    assert message in tree.run(tiny, "--profile", "a.tiny", status=1).stderr
