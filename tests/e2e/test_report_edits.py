"""Run, edit, run again, compare: names and source text are those of the build that ran."""

import json
import os
import re
import shutil

import pytest
from support import ROOT, lean_env, need
from toolchains import write_files

PROGRAM = """#include <time.h>
#define SPIN(ms) for (clock_t end = clock() + 1000 * (ms); clock() < end;) for (volatile int i = 0; i < 200000; i++)
#ifndef GROWING
#define GROWING 60
#endif
__attribute__((noipa)) static void steady(void) {
  SPIN(60); /* the steady line */
}
__attribute__((noipa)) static void growing(void) {
  SPIN(GROWING); /* the growing line */
}
int main(void) {
  steady();
  growing();
  return 0;
}
"""
MOVED = "/* One more line, */\n/* and another, */\n/* and a third. */\n" + PROGRAM
CHANGE = r"^ *(~ )?([+-]\S+ \S+|=) +(\S+%|new|gone) .* "


@pytest.fixture
def project(tree):
    """A tree whose `compile` builds app.c."""

    def compile_text(text, *flags, link=True):
        (tree.folder / "app.c").write_text(text)
        return tree.build(tree.folder / "app.c", *flags, link=link)

    tree.compile = compile_text
    return tree


def functions(tree, *arguments, **options):
    result = tree.report("--format", "json", *arguments, **options)
    assert result.stderr == ""
    return {function["name"]: function for function in json.loads(result.stdout)["functions"]}


def only_profile(tree):
    [profile] = (tree.folder / "profrt-out").glob("*.profrt")
    return profile


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_profile_that_was_reported_once_reads_the_same_after_a_rebuild(project, build_id):
    project.profile(project.compile(PROGRAM, f"-Wl,--build-id={build_id}"))
    views = [["--format", "folded", "--full"], ["--lines"], ["--format", "tree"]]
    project.report("--focus", "steady")
    before = [project.report(*view).stdout for view in views]
    assert "the growing line" in before[1]

    project.compile(MOVED, f"-Wl,--build-id={build_id}", "-O1")
    after = [project.report(*view) for view in views]
    assert [result.stdout for result in after] == before
    assert [result.stderr for result in after] == [""] * 3
    assert "the growing line" in project.report("--format", "html").stdout


def test_a_profile_that_nothing_has_read_loses_its_names_and_says_so(project):
    project.profile(project.compile(PROGRAM))
    project.compile(MOVED, "-O1")
    result = project.report()
    assert "was rebuilt" in result.stderr
    assert "growing" not in result.stdout


def test_names_follow_a_folder_and_a_single_file(project):
    project.run("profrt", "record", "--", project.compile(PROGRAM, link=False))
    (project.folder / "app").unlink()
    shutil.copytree(project.folder / "profrt-out", project.folder / "moved")
    shutil.move(only_profile(project), project.folder / "before.profrt")
    shutil.rmtree(project.folder / "profrt-out")
    assert "growing" in functions(project, "before.profrt")
    assert not (project.folder / ".names").exists()
    assert "growing" in functions(project, "moved", env={"XDG_CACHE_HOME": project.folder / "another machine"})


def test_where_nothing_can_be_written_the_report_says_what_a_rebuild_will_do(project):
    project.profile(project.compile(PROGRAM))
    (project.folder / "elsewhere").mkdir()
    (project.folder / "profrt-out/.names").symlink_to(project.folder / "elsewhere")
    project.cache.write_text("")
    result = project.report()
    assert "a rebuild will lose them" in result.stderr
    assert "growing" in result.stdout
    assert list((project.folder / "elsewhere").iterdir()) == []


def test_damaged_names_are_not_used(project):
    project.profile(project.compile(PROGRAM))
    project.report("--keep-names")
    shutil.rmtree(project.cache)
    [names] = (project.folder / "profrt-out/.names").iterdir()
    whole = names.read_bytes()
    project.compile(MOVED, "-O1")
    assert "growing" in functions(project)
    middle = len(whole) // 2
    for damaged in [b"", whole[:middle], whole[:-1], whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]]:
        shutil.rmtree(project.cache, ignore_errors=True)
        names.write_bytes(damaged)
        assert "was rebuilt" in project.report().stderr


def test_names_kept_by_the_release_that_began_keeping_them_still_open(project):
    shutil.copytree(ROOT / "tests/profiles/kept", project.folder / "profrt-out")
    assert re.search(r"app\.c:10 .*the growing line", project.report("--lines").stdout)


def edit_after_the_run(project, program):
    project.profile(program)
    (project.folder / "app.c").write_text(MOVED)


def edit_before_the_run(project, program):
    (project.folder / "app.c").write_text(MOVED)
    os.utime(program, ns=(0, (project.folder / "app.c").stat().st_mtime_ns - 1))
    project.profile(program)


def put_back_an_older_file(project, program):
    project.profile(program)
    (project.folder / "app.c").write_text(MOVED)
    os.utime(project.folder / "app.c", (1e9, 1e9))


def copy_the_binary_after_the_edit(project, program):
    (project.folder / "app.c").write_text(MOVED)
    project.profile(shutil.copy(program, project.folder / "copy"))


@pytest.mark.parametrize(
    "edit", [edit_after_the_run, edit_before_the_run, put_back_an_older_file, copy_the_binary_after_the_edit]
)
def test_the_text_of_another_version_is_never_shown(project, edit):
    edit(project, project.compile(PROGRAM))
    project.report("-o", "saved.profrtz")
    for path in ["profrt-out", "saved.profrtz"]:
        text = project.report(path, "--lines").stdout
        assert re.search(r"app\.c:10 +\(in growing\)", text)
        assert "app.c changed after the program was built" in text
        assert "steady line" not in text + project.report(path, "--format", "html").stdout


def test_a_saved_profile_takes_its_text_from_any_checkout_that_has_the_same_lines(project):
    project.profile(project.compile(PROGRAM))
    project.report("-o", "saved.profrtz")
    (project.folder / "app.c").write_text(PROGRAM)
    assert re.search(r"app\.c:10 .*the growing line", project.report("saved.profrtz", "--lines").stdout)
    (project.folder / "app.c").write_text(MOVED)
    assert re.search(r"app\.c:10 +\(in growing\)", project.report("saved.profrtz", "--lines").stdout)


@pytest.mark.parametrize("base", ["profrt-out", "before.profrtz"])
def test_lines_are_compared_across_an_edit_that_moves_them(project, base):
    project.profile(project.compile(PROGRAM))
    project.report("-o", "before.profrtz")
    # The growing line lands where no line was, and the steady one where the growing one was.
    project.profile(project.compile(MOVED, "-DGROWING=240"))
    text = project.report("--diff", base, "--lines").stdout
    grown = re.search(CHANGE + r"app\.c:13 .*the growing line", text, re.MULTILINE)
    assert not grown[1] and 200 < float(grown[3][:-1]) < 400, text
    steady = re.search(CHANGE + r"app\.c:10 .*the steady line", text, re.MULTILINE)
    assert steady is None or abs(float(steady[3][:-1])) < 40, text
    assert not re.search(r"(7|10) \(base\)", text)


def test_lines_whose_old_text_is_lost_are_not_paired_by_number(project):
    edit_after_the_run(project, project.compile(PROGRAM))
    project.report("--keep-names")
    project.profile(project.compile(MOVED))
    text = project.report("--diff", "profrt-out", "--lines").stdout
    assert "The lines of app.c are left out" in text
    assert not re.search(r"app\.c:\d", text)


def test_the_run_before_is_that_of_the_same_program_and_mode(project):
    program = project.compile(PROGRAM, "-DGROWING=200")
    project.profile(program)
    project.report("--keep-names")
    project.profile(project.compile(PROGRAM))
    project.profile(program, env={"PROFRT": "wall"})
    project.profile(shutil.copy(program, project.folder / "app-0123456789abcdef"))
    project.profile(program, "an argument")
    assert "which had others" in project.report("--diff", "profrt-out").stderr
    project.profile(shutil.copy(program, project.folder / "other"))
    assert "no earlier run of other" in project.report("--diff", "profrt-out", status=1).stderr
    project.profile(program)
    second = sorted((project.folder / "profrt-out").glob("*.profrt"), key=lambda file: file.stat().st_mtime_ns)[1]
    assert (
        functions(project, "--diff", "profrt-out")["growing"]["base"]["total"]
        == functions(project, second)["growing"]["total"]
    )


def assert_compared_by_name(tree, name, cwd):
    growing = functions(tree, "--diff", "profrt-out", cwd=cwd)[name]
    assert growing["total"] > 2 * growing["base"]["total"] > 0


def test_two_runs_of_a_cargo_project_compare_with_no_step_between(tree):
    source = """
        #[inline(never)]
        fn growing(rounds: u64) { for i in 0..rounds { std::hint::black_box(i); } }
        fn main() { growing(std::hint::black_box(ROUNDS * 50_000_000)); }
    """
    manifest = 'package = { name = "app", version = "0.0.0", edition = "2021" }\n'
    for rounds in ["1", "8"]:
        write_files(
            tree.folder, {"Cargo.toml": manifest, "src/main.rs": "\n" * int(rounds) + source.replace("ROUNDS", rounds)}
        )
        result = tree.run(need("cargo"), "profrt", "run", "--offline", "--no-report")
        assert ("--diff profrt-out" in result.stderr) == (rounds == "8")
    assert_compared_by_name(tree, "app::growing", tree.folder)
    assert "profrt::region" in tree.report("--region", "any", status=1).stderr


def test_two_runs_of_a_lake_project_compare_with_no_step_between(tree):
    source = """
@[noinline] def growing : Nat → UInt64 → UInt64
  | 0, x => x
  | n + 1, x => growing n (x * x + (x >>> 7) + 1)
def main (words : List String) : IO Unit := IO.println (growing (ROUNDS * 30000000) words.length.toUInt64)
"""
    lakefile = 'name = "app"\n[[lean_exe]]\nname = "app"\nroot = "Main"\n'
    for rounds in ["1", "8"]:
        write_files(
            tree.folder, {"lakefile.toml": lakefile, "Main.lean": "\n" * int(rounds) + source.replace("ROUNDS", rounds)}
        )
        tree.run("profrt", "lake", "exe", "--no-report", "app", env=lean_env())
    assert_compared_by_name(tree, "growing", tree.folder)
    lines = tree.report("--diff", "profrt-out", "--lines").stdout
    assert re.search(r"\+\d+\.\d% .* Main\.lean:(11-)?12 ", lines), lines
    assert "Profrt.region" in tree.report("--region", "any", status=1).stderr
