"""`profrt lean` checks a file as Lean does, and says which declaration, tactic and phase took the time."""

import json
import re

import pytest
from support import lean_env
from toolchains import SPIN, write_files

SOURCE = SPIN.with_name("Proofs.lean").read_text()


def line_of(text):
    return SOURCE[: SOURCE.index(text)].count("\n") + 1


@pytest.fixture(scope="module")
def checked(module_tree):
    # As an editor on another system saves it.
    write_files(module_tree.folder, {"lakefile.toml": 'name = "app"\n', "Proofs.lean": SOURCE.replace("\n", "\r\n")})
    return module_tree.run("profrt", "lean", "Proofs.lean", env=lean_env() | {"PROFRT_HZ": 2000}, status=None)


def test_the_messages_and_the_exit_status_are_leans(module_tree, checked):
    plain = module_tree.run("lake", "env", "lean", "Proofs.lean", env=lean_env(), status=1)
    assert checked.returncode == 1 and "error" in plain.stdout
    assert checked.stdout.startswith(plain.stdout)
    assert "warning" not in checked.stderr


def test_the_report_has_declarations_and_tactics_with_their_lines(checked):
    assert re.search(rf"  Sums.byKernel +Proofs.lean:{line_of('theorem byKernel')}\n", checked.stdout)
    assert re.search(rf"  byOmega +Proofs.lean:{line_of('theorem _root_')}\n", checked.stdout)
    assert re.search(rf"[├└] omega +Proofs.lean:{line_of('  omega')}\n", checked.stdout)
    assert f"  example (line {line_of('example')}) " in checked.stdout


@pytest.mark.usefixtures("checked")
def test_work_that_lean_does_in_other_tasks_counts_for_its_declaration(module_tree):
    folded = module_tree.folded()
    assert folded.share(lambda frames: frames[0] == "[kernel]") == 0
    in_region = module_tree.folded("--region", "Sums.byKernel")
    assert in_region.share(lambda frames: frames[0] == "Sums.byKernel") > 0.99
    assert in_region.share_under(r"^\[kernel\]$") > 0.5
    assert module_tree.folded("--label", "phase=simp").share(lambda frames: frames[1:3] == ["simp", "[simp]"]) > 0.5


@pytest.mark.usefixtures("checked")
def test_native_and_interpreted_stacks_lie_beneath(module_tree):
    assert module_tree.folded("--region", "byOmega").share_under(r"^Lean\.Elab\.Tactic\.Omega\.") > 0
    report = json.loads(module_tree.report("--region", f"#eval (line {line_of('#eval')})", "--format", "json").stdout)
    places = {(function["file"], function["line"]) for function in report["functions"] if "slowSum" in function["name"]}
    assert places == {(str(module_tree.folder / "Proofs.lean"), line_of("def slowSum"))}
    assert report["findings"] == []


@pytest.mark.usefixtures("checked")
def test_a_proof_can_be_annotated_and_saved(module_tree):
    module_tree.report("-o", "proofs.profrtz")
    text = module_tree.report("proofs.profrtz", "--annotate", "^byOmega$").stdout
    assert re.search(rf"% +{line_of('  omega')}    omega\n", text)


def test_leans_options_pass_and_a_missing_file_gets_leans_own_message(tree):
    write_files(tree.folder, {"A.lean": "theorem t : n + 0 = n := rfl\n"})
    tree.run("profrt", "lean", "--no-report", "A.lean", env=lean_env())
    tree.run("profrt", "lean", "--no-report", "-D", "autoImplicit=false", "A.lean", env=lean_env(), status=1)
    assert "B.lean" in tree.run("profrt", "lean", "--no-report", "B.lean", env=lean_env(), status=1).stderr
