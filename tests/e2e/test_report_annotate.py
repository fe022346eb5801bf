"""--annotate shows a function's source with time beside it, and --asm its instructions."""

import re
import shutil

import pytest
from support import ROOT

SOURCE = ROOT / "tests/programs/findings/steps.c"


@pytest.fixture
def program(tree):
    built = tree.build(shutil.copy(SOURCE, tree.folder))
    tree.profile(built, 1, 10_000_000)
    return built


@pytest.mark.usefixtures("program")
def test_the_whole_function_is_shown_with_time_on_the_line_that_took_it(tree):
    text = tree.report("--annotate", "mixes").stdout
    assert float(re.search(r"([\d.]+)% +16      state = divides", text)[1]) > 40
    numbers = [int(number) for number in re.findall(r" (\d+)  (?:__attr|  |})", text)]
    assert numbers == list(range(13, 20))


@pytest.mark.usefixtures("program")
@pytest.mark.parametrize("function", ["mixes", "divides"])
def test_instructions_have_their_time_and_their_lines_also_where_they_are_inlined(tree, function):
    text = tree.report("--annotate", function, "--asm").stdout.split("Instruction, in mixes")[1]
    assert re.search(r"steps.c:11  static inline(.*\n)+.* divq ", text)
    assert sum(float(share) for share in re.findall(r"([\d.]+)% +[0-9a-f]+    ", text)) > 30


@pytest.mark.usefixtures("program")
def test_a_call_names_its_target_and_has_its_time(tree):
    assert re.search(r"% +[0-9a-f]+    callq +[0-9a-f]+ <mixes>", tree.report("--annotate", "^main$", "--asm").stdout)


def test_after_an_edit_and_a_rebuild_nothing_of_the_new_program_is_shown(tree, program):
    tree.report("-o", "before.profrtz")
    (tree.folder / "steps.c").write_text("\n\n" + SOURCE.read_text().replace("31", "37"))
    assert tree.build(tree.folder / "steps.c") == program
    for profile in ["profrt-out", "before.profrtz"]:
        text = tree.report(profile, "--annotate", "divides", "--asm").stdout
        assert "* 37" not in text and "divq" not in text and "no longer the file that ran" in text


@pytest.mark.usefixtures("program")
def test_wrong_usage_names_the_way_out(tree):
    assert "mixes" in tree.report("--annotate", "mixxes", status=1).stderr
    assert "--annotate" in tree.report("--asm", status=2).stderr
    assert "--format text" in tree.report("--annotate", "mixes", "--format", "json", status=2).stderr


def test_a_recursive_call_has_the_time_below_it(tree):
    tree.profile(tree.build(SOURCE), 1, 0, 5)
    assert float(re.search(r"([\d.]+)% +23    recurs\(depth - 1\)", tree.report("--annotate", "recurs").stdout)[1]) > 50
