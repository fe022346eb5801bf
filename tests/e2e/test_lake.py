"""`profrt lake exe` and the Lake package, with the real lake."""

import shutil

import pytest
from support import ROOT, Tree, lean_env
from toolchains import git_url, snapshot, write_files

LIBRARY = """
@[noinline] def Demo.churn (n : Nat) : UInt64 :=
  n.fold (fun _ _ (s : UInt64) => (s * (6364136223846793005 : UInt64) + 1) ^^^ (s >>> (7 : UInt64))) 1
@[noinline] def Demo.tailCaller (n : Nat) : UInt64 := Demo.churn (n + 1)
"""
MAIN = """import Demo
def main (arguments : List String) : IO UInt32 := do
  IO.println s!"{Demo.tailCaller (100000000 + arguments.length)} {arguments} {(← IO.getEnv "LEAN_PATH").isSome}"
  return arguments.length.toUInt32
"""


def new_project(tree, language):
    """What `lake init` makes, in a folder with a space in its name, with a program that has work to do."""
    project = Tree(tree.prefix, tree.folder / f"my {language} project")
    project.folder.mkdir()
    project.run("lake", "init", "demo", f"std.{language}", env=lean_env())
    write_files(project.folder, {"Demo/Basic.lean": LIBRARY, "Main.lean": MAIN})
    return project


def lake_exe(project, *arguments, **options):
    return project.run("profrt", "lake", "exe", *arguments, env=lean_env(), **options)


@pytest.fixture(scope="module")
def project(module_tree):
    return new_project(module_tree, "toml")


@pytest.mark.parametrize("language", ["toml", "lean"])
def test_one_command_reports_on_an_unedited_project(tree, language):
    project = new_project(tree, language)
    lakefile = (project.folder / f"lakefile.{language}").read_text()
    result = lake_exe(project, "demo")
    assert "Demo.churn" in result.stdout and "ordinary build" not in result.stderr
    assert project.folded().whole_share() >= 0.98
    assert (project.folder / f"lakefile.{language}").read_text() == lakefile
    assert len(list((project.folder / "profrt-out").iterdir())) == 1


def test_arguments_lakes_environment_and_the_exit_status_pass_through(project):
    output = lake_exe(project, "demo", "--help", "a b", "--", status=3).stdout
    assert "[--help, a b, --] true" in output and "Demo.churn" in output


def test_lakes_own_outputs_are_left_alone_and_a_second_run_builds_nothing(project):
    project.run("lake", "build", env=lean_env())
    outputs = [project.folder / ".lake/build" / name for name in ("bin", "ir", "lib")]
    before = [snapshot(folder) for folder in outputs]
    lake_exe(project, "--no-report", "demo")
    assert [snapshot(folder) for folder in outputs] == before
    assert "preset's flags" not in lake_exe(project, "--no-report", "demo").stderr


def test_only_the_exact_preset_keeps_a_tail_caller(project):
    lake_exe(project, "--preset", "minimal", "demo")
    assert project.folded().share_under("Demo.tailCaller") < 0.05
    lake_exe(project, "--preset", "exact", "demo")
    assert project.folded().share_under("Demo.tailCaller") > 0.7


def test_an_edit_and_the_users_c_flags_reach_the_profiled_build(tree):
    project = new_project(tree, "toml")
    lake_exe(project, "--no-report", "demo")
    lakefile = project.folder / "lakefile.toml"
    lakefile.write_text('moreLeancArgs = ["-D", "lp_demo_Demo_spin=renamed_by_a_flag"]\n' + lakefile.read_text())
    write_files(project.folder, {"Demo/Basic.lean": LIBRARY.replace("churn", "spin")})
    lake_exe(project, "--no-report", "demo")
    symbols = project.run("nm", ".lake/build/profrt/demo").stdout
    assert "renamed_by_a_flag" in symbols and "churn" not in symbols


def test_a_build_that_cannot_be_repeated_is_profiled_as_it_is(tree):
    project = new_project(tree, "toml")
    project.run("lake", "build", env=lean_env())
    (project.folder / ".lake/build/bin/demo.rsp").unlink()
    result = lake_exe(project, "demo")
    assert "Demo.churn" in result.stdout and "ordinary build" in result.stderr


def test_an_unknown_name_gets_lakes_error_and_no_report(project):
    result = lake_exe(project, "absent", status=1)
    assert result.stdout == "" and "absent" in result.stderr


def test_the_package_from_a_git_url_gives_regions_and_pausing(tree):
    lakefile = f"""name = "app"
        [[require]]
        name = "profrt"
        git = "{git_url(tree)}"
        rev = "main"
        subDir = "integrations/lean"
        [[lean_exe]]
        name = "app"
        root = "Main"
    """
    phases = "".join(
        f"@[noinline] def {name} (n : Nat) := Demo.churn n + {i + 1}\n"
        for i, name in enumerate(["inAction", "inPure", "afterThrow", "whilePaused"])
    )
    main = f"""import Profrt{LIBRARY}{phases}
#eval Profrt.region "elaborating" (pure (Profrt.pureRegion "too" fun _ => 1) : IO Nat)
def main (arguments : List String) : IO Unit := do
  let n := 60000000 + arguments.length
  try Profrt.region "action" do
    IO.println (← IO.lazyPure fun _ => inAction n)
    throw (IO.userError "ends the region")
  catch _ => IO.println (← IO.lazyPure fun _ => afterThrow n)
  IO.println (Profrt.pureRegion "pure" fun _ => inPure n)
  Profrt.pause
  IO.println (← IO.lazyPure fun _ => whilePaused n)
  Profrt.resume
"""
    write_files(tree.folder, {"lakefile.toml": lakefile, "Main.lean": main})
    alone = tree.run("lake", "exe", "app", env=lean_env()).stdout
    assert lake_exe(tree, "--no-report", "app").stdout == alone
    assert tree.folded("--region", "action").share_under("^inAction") > 0.9
    assert tree.folded("--region", "pure").share_under("^inPure") > 0.9
    assert tree.folded().share_under("^afterThrow") > 0.15
    assert tree.folded().share_under("^whilePaused") < 0.02


def test_the_example_has_the_regions_that_it_suggests(tree):
    for part in ("examples/lean", "integrations/lean"):
        shutil.copytree(ROOT / part, tree.folder / part, ignore=shutil.ignore_patterns(".lake"))
    example = Tree(tree.prefix, tree.folder / "examples/lean")
    assert "12 queens: 14200" in lake_exe(example, "queens").stdout
    assert example.folded("--region", "large").share_under("Queens.solutions") > 0.9
