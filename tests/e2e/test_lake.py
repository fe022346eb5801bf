"""`profrt lake exe` and the Lake package, with the real lake."""

import json
import re
import shutil

import pytest
from support import ROOT, Tree, lean_env, need
from toolchains import git_url, snapshot, write_files

LIBRARY = """
@[noinline] def Demo.churn (n : Nat) : UInt64 :=
  n.fold (fun _ _ (s : UInt64) => (s * (6364136223846793005 : UInt64) + 1) ^^^ (s >>> (7 : UInt64))) 1
@[noinline] def Demo.tailCaller (n : Nat) : UInt64 := Demo.churn (n + 1)
"""
MAIN = """import Demo
def main (arguments : List String) : IO UInt32 := do
  IO.println s!"{Demo.tailCaller (80000000 + arguments.length)} {arguments} {(← IO.getEnv "LEAN_PATH").isSome}"
  return arguments.length.toUInt32
"""
BUILDING = re.compile("preset's flags|having Lake repeat")


def new_project(tree, language="toml", settings=""):
    """What `lake init` makes, in a folder whose name reads as several words, with a program that has work to do."""
    project = Tree(tree.prefix, tree.folder / f"my - {language} project")
    project.folder.mkdir()
    project.run("lake", "init", "demo", f"std.{language}", env=lean_env())
    lakefile = project.folder / f"lakefile.{language}"
    lakefile.write_text(settings + lakefile.read_text())
    write_files(project.folder, {"Demo/Basic.lean": LIBRARY, "Main.lean": MAIN})
    return project


def lake_exe(project, *arguments, env=None, **options):
    return project.run("profrt", "lake", "exe", *arguments, env=lean_env() | (env or {}), **options)


def assert_exact_preset_applies(project, env=None):
    """Only that preset keeps the tail caller. Lake must find nothing to build afterwards, nor a second run."""
    result = lake_exe(project, "--no-report", "--preset", "exact", "demo", env=env)
    assert project.folded().share(lambda frames: frames[:2] == ["main", "Demo.tailCaller"]) > 0.5
    assert BUILDING.search(result.stderr)
    project.run("lake", "build", "--no-build", "demo:exe", env=lean_env() | (env or {}))
    assert not BUILDING.search(lake_exe(project, "--no-report", "--preset", "exact", "demo", env=env).stderr)
    return result.stderr


@pytest.fixture(scope="module")
def project(module_tree):
    project = new_project(module_tree)
    project.run("lake", "build", env=lean_env())
    return project


@pytest.fixture
def copy(project, tree):
    """The built project in another place, where the commands that Lake remembers are about the original's files."""
    shutil.copytree(project.folder, tree.folder / "copy", ignore=shutil.ignore_patterns("profrt*"))
    return Tree(tree.prefix, tree.folder / "copy")


def test_one_command_reports_with_the_users_c_flags_and_again_after_an_edit(tree):
    project = new_project(tree, "lean")
    lakefile = project.folder / "lakefile.lean"
    flags = 'where\n  moreLeancArgs := #["-D", "lp_demo_Demo_spin=renamed_by_a_flag"]\n'
    settings = lakefile.read_text().replace("where\n", flags, 1)
    lakefile.write_text(settings)
    result = lake_exe(project, "demo")
    assert "Demo.churn" in result.stdout and "/.lake/build/profrt/demo" in result.stdout
    assert project.folded().whole_share() >= 0.98
    assert lakefile.read_text() == settings
    assert len(list((project.folder / "profrt-out").glob("*.profrt"))) == 1

    write_files(project.folder, {"Demo/Basic.lean": LIBRARY.replace("churn", "spin")})
    assert "compiling 1 file " in lake_exe(project, "--no-report", "demo").stderr
    symbols = project.run("nm", ".lake/build/profrt/demo").stdout
    assert "renamed_by_a_flag" in symbols and "churn" not in symbols


def test_lakes_own_outputs_are_left_alone(project):
    outputs = [project.folder / ".lake/build" / name for name in ("bin", "ir", "lib")]
    before = [snapshot(folder) for folder in outputs]
    assert all(before)
    assert_exact_preset_applies(project)
    assert [snapshot(folder) for folder in outputs] == before


def test_arguments_lakes_environment_and_the_exit_status_pass_through(project):
    output = lake_exe(project, "demo", "--help", "a b", "--", status=3).stdout
    assert re.match(r"\d+ \[--help, a b, --\] true\n", output) and "Demo.churn" in output


def test_the_minimal_preset_profiles_lakes_own_executable(project):
    assert "/.lake/build/bin/demo" in lake_exe(project, "--preset", "minimal", "demo").stdout
    folded = project.folded()
    assert folded.share_under("Demo.churn") > 0.5 and folded.share_under("Demo.tailCaller") < 0.05


def test_the_rebuilt_executable_can_be_profiled_by_hand(project, tree):
    lake_exe(project, "--no-report", "demo")
    tree.profile(project.folder / ".lake/build/profrt/demo")
    assert tree.folded().share_under("Demo.churn") > 0.5


def test_an_unknown_name_gets_lakes_error_and_no_report(project):
    result = lake_exe(project, "absent", status=1)
    assert result.stdout == "" and re.search("error: .*absent", result.stderr)


@pytest.mark.slow
def test_a_copied_project_is_rebuilt_from_its_own_files(copy):
    assert_exact_preset_applies(copy)
    sources = copy.run("readelf", "--string-dump=.debug_line_str", ".lake/build/profrt-exact/demo").stdout
    assert str(copy.folder / ".lake/build/ir") in sources


def test_a_lost_response_file_is_made_again(project):
    for response in (project.folder / ".lake/build/bin").glob("*.rsp"):
        response.unlink()
    assert "/.lake/build/profrt/demo" in lake_exe(project, "demo").stdout


def test_the_preset_applies_with_the_artifact_cache(tree):
    project = new_project(tree)
    lakefile = project.folder / "lakefile.toml"
    cache = {"LAKE_CACHE_DIR": tree.folder / "the cache"}
    enabled = {"LAKE_ARTIFACT_CACHE": "true", **cache}

    def elaborated():
        return "bin/lean " in project.run("lake", "build", "-v", env=lean_env() | enabled).stdout

    first = lake_exe(project, "demo", env=enabled)
    assert "/.lake/build/profrt/demo" in first.stdout and "having Lake repeat" not in first.stderr
    assert elaborated()
    for settings, env in [("", enabled), ("enableArtifactCache = true\n", cache)]:
        lakefile.write_text(settings + lakefile.read_text())
        # All of it now comes from the cache, and Lake runs no command that it could show.
        shutil.rmtree(project.folder / ".lake")
        assert "having Lake repeat" in assert_exact_preset_applies(project, env)
        assert not elaborated()


def test_the_preset_applies_with_an_older_lake_and_the_official_compiler_settings(tree):
    need("ld.lld")
    headers = tree.run(need("clang"), "-print-resource-dir").stdout.strip() + "/include"
    flags = json.dumps(["-nostdinc", "-isystem", headers])
    project = new_project(tree, settings=f'moreLeancArgs = {flags}\nmoreLinkArgs = ["-fuse-ld=lld"]\n')
    path = tree.environment(lean_env())["PATH"]
    (tree.folder / "lake").symlink_to(ROOT / "tests/programs/lean/old_lake.py")
    env = {"REAL_LAKE": shutil.which("lake", path=path), "PATH": f"{tree.folder}:{path}", "LEAN_CC": need("clang")}
    assert_exact_preset_applies(project, env)
    assert not list((project.folder / ".lake/build/bin").glob("*.rsp"))


def test_a_build_that_cannot_be_repeated_is_profiled_as_it_is(copy):
    compiler = copy.folder / "picky-cc"
    compiler.write_text('#!/bin/sh\ncase "$*" in *-g1*) exit 1 ;; esac\nexec cc "$@"\n')
    compiler.chmod(0o755)
    result = lake_exe(copy, "demo", env={"LEAN_CC": compiler})
    assert "Demo.churn" in result.stdout and "ordinary build" in result.stderr


def test_lines_are_the_declarations_with_any_ilean_file_and_in_a_specialization(tree):
    steps = """@[noinline] def tick [Monad m] [MonadStateOf UInt64 m] (n : Nat) : m Unit := do
  for i in [0:n] do modifyThe UInt64 fun s => (s * (31 : UInt64) + i.toUInt64) ^^^ (s >>> (7 : UInt64))
@[noinline] def fib : Nat → Nat
  | n + 2 => fib (n + 1) + fib n
  | n => n
"""
    main = """import Demo
def main (arguments : List String) : IO Unit := do
  IO.println (← (tick (40000000 + arguments.length) : StateT UInt64 IO Unit).run 1).2
  IO.println (fib (35 + arguments.length))
"""
    project = new_project(tree)
    write_files(project.folder, {"Demo/Basic.lean": steps, "Main.lean": main})
    project.run("lake", "build", env=lean_env())

    def assert_lines():
        # A copy, so that no names are remembered from the time before.
        program = shutil.copy(project.folder / ".lake/build/bin/demo", project.folder / ".lake/build/bin/again")
        with open(program, "ab") as file:
            file.write(str(snapshot(project.folder / ".lake/build/lib")).encode())
        project.run("profrt", "record", "--", program)
        report = project.report().stdout
        assert re.search(r"tick \(specialized for main\) +Basic.lean:1\n", report), report
        assert re.search(r" fib +Basic.lean:3\n", report), report

    assert_lines()
    for file in (project.folder / ".lake/build/lib").rglob("*.ilean"):
        file.write_text(json.dumps({"references": json.loads(file.read_text())["references"], "version": 4}))
    assert_lines()


@pytest.mark.slow
def test_the_package_from_a_git_url_gives_a_module_regions_and_pausing(tree):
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
    main = f"""module
import Profrt
meta import Profrt{LIBRARY}{phases}
#eval Profrt.region "elaborating" (pure (Profrt.pureRegion "too" fun _ => 1) : IO Nat)
public def main (arguments : List String) : IO Unit := do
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
    folded = tree.folded()
    assert folded.share_under("^afterThrow") > 0.15
    assert folded.share_under("^whilePaused") < 0.02


def test_the_package_has_the_same_code_for_a_lean_without_modules():
    module = (ROOT / "integrations/lean/Profrt.lean").read_text()
    plain = (ROOT / "integrations/lean/plain/Profrt.lean").read_text()
    assert re.sub(r"(?m)^(module|public section)\n\n|, expose|@\[expose\] ", "", module) == plain


@pytest.mark.slow
def test_the_example_has_the_regions_that_it_suggests_with_the_package_as_an_older_lean_sees_it(tree):
    for part in ("examples/lean", "integrations/lean"):
        shutil.copytree(ROOT / part, tree.folder / part, ignore=shutil.ignore_patterns(".lake"))
    lakefile = tree.folder / "integrations/lean/lakefile.lean"
    lakefile.write_text(lakefile.read_text().replace("Lean.version.minor", "15"))
    (tree.folder / "integrations/lean/Profrt.lean").unlink()
    example = Tree(tree.prefix, tree.folder / "examples/lean")
    assert "12 queens: 14200" in lake_exe(example, "--no-report", "queens").stdout
    assert example.folded("--region", "large").share_under("Queens.solutions") > 0.9
