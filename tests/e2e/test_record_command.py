"""`profrt record` profiles a command and is otherwise invisible to it."""

import re
import shutil
import signal
import subprocess
import sys

import pytest
from support import Tree
from toolchains import SPIN, assert_spin_profile


@pytest.fixture(scope="module")
def spin(module_tree):
    return module_tree.build(SPIN, link=False)


def record(tree, *command, **options):
    return tree.run("profrt", "record", "--", *command, **options)


def start_recording(tree, script, **options):
    """Returns once the Python script has printed its first line."""
    command = ["profrt", "record", "--", sys.executable, "-uc", script]
    process = subprocess.Popen(command, env=tree.environment(), cwd=tree.folder, stdout=subprocess.PIPE, **options)
    process.stdout.readline()
    return process


def follow_advice(tree, result):
    """Runs the command that the closing line suggests."""
    (line,) = result.stderr.splitlines()
    return tree.run("sh", "-c", line.split("run: ")[1] + " --format folded").stdout


def test_an_unlinked_program_is_profiled_and_one_line_says_how_to_read_it(tree, spin):
    result = record(tree, spin)
    assert result.stdout == ""
    assert "hot_leaf" in follow_advice(tree, result)
    assert_spin_profile(tree.folded())


def test_a_linked_program_is_sampled_once(tree):
    record(tree, tree.build(SPIN), "200")
    assert len(list((tree.folder / "profrt-out").glob("*.profrt"))) == 1
    assert 300_000 < tree.folded().total < 550_000


def test_children_write_to_the_same_folder_wherever_they_run(tree, spin):
    result = tree.run("profrt", "record", "-o", "my out", "--", "sh", "-c", 'cd / && "$0" 20 && "$0" 20', spin)
    assert len(list((tree.folder / "my out").glob("spin.*"))) == 2
    assert "hot_leaf" in follow_advice(tree, result)


def test_the_advice_leaves_out_earlier_runs_in_the_folder(tree, spin):
    tree.run("profrt", "record", "-o", "out", "--", spin, "20")
    busy = "i=0; while [ $i -lt 50000 ]; do i=$((i+1)); done"
    result = tree.run("profrt", "record", "-o", "out", "--", "sh", "-c", f"sh -c '{busy}'; {busy}")
    report = follow_advice(tree, result)
    assert report and "hot_leaf" not in report
    assert tree.folded("out").share_under("hot_leaf") > 0


def test_a_profile_that_another_run_writes_meanwhile_is_not_counted(tree, spin):
    result = record(tree, "sh", "-c", 'PROFRT_RUN=1 "$0" 1; true', spin)
    assert len(list((tree.folder / "profrt-out").glob("spin.*"))) == 1
    assert "the profile is " in result.stderr and "spin" not in result.stderr


def test_arguments_stdin_and_the_exit_status_pass_through(tree):
    script = 'cat; printf "[%s]" "$@"; exit 7'
    arguments = ["-o", "--help", "", "--", "[a,b]", "a b"]
    for separator in (["--"], []):
        result = tree.run("profrt", "record", *separator, "sh", "-c", script, "sh", *arguments, input="in", status=7)
        assert result.stdout == "in" + "".join(f"[{word}]" for word in arguments)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL, signal.SIGINT])
def test_death_by_a_signal_passes_through(tree, number):
    script = f"import os, signal; signal.signal(signal.SIGINT, signal.SIG_DFL); os.kill(os.getpid(), {int(number)})"
    assert "profrt-report" in record(tree, sys.executable, "-c", script, status=-number).stderr


def test_killing_profrt_leaves_no_command_behind(tree):
    with start_recording(tree, "import time; print(); time.sleep(60); print('survived')") as process:
        process.kill()
        assert process.stdout.read() == b""


def test_an_ignored_sigchld_is_inherited_and_loses_no_status(tree):
    script = "import signal as s; exit(5 if s.getsignal(s.SIGCHLD) == s.SIG_IGN else 1)"
    ignore = lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # noqa: E731
    record(tree, sys.executable, "-c", script, preexec_fn=ignore, status=5)


def test_the_users_own_settings_are_kept(tree):
    output = record(tree, "env", env={"LD_PRELOAD": "libm.so.6", "ASAN_OPTIONS": "detect_leaks=0"}).stdout
    assert re.search(r"^LD_PRELOAD=/.*/libprofrt-preload.so:libm.so.6$", output, re.M)
    assert "ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0\n" in output


def test_a_program_with_address_sanitizer_is_profiled(tree):
    record(tree, tree.build(SPIN, "-fsanitize=address", link=False))
    assert_spin_profile(tree.folded())


def test_a_static_program_runs_and_the_line_says_why_there_is_no_profile(tree):
    result = record(tree, tree.build(SPIN, "-static", link=False), "1")
    assert "statically linked" in result.stderr and "-lprofrt" in result.stderr

    (tree.folder / "script").write_text("#! ./spin 1\n")
    (tree.folder / "script").chmod(0o755)
    advice = re.search("`(profrt check .*)`", record(tree, "./script").stderr)[1]
    assert "static program" in tree.run("sh", "-c", advice).stdout


@pytest.mark.parametrize(("command", "status", "cause"), [("absent", 127, "not on PATH"), ("/", 126, "denied")])
def test_a_command_that_cannot_start_has_the_shells_status(tree, command, status, cause):
    assert cause in record(tree, command, status=status).stderr


def test_an_unusable_folder_is_refused_before_the_command_runs(tree):
    (tree.folder / "file").touch()
    result = tree.run("profrt", "record", "-o", "file/out", "--", "echo", "ran", status=1)
    assert result.stdout == "" and "cannot write profiles to file/out" in result.stderr


@pytest.mark.parametrize("arguments", [[], ["--"], ["--mode", "fast", "--", "true"], ["--unknown", "true"]])
def test_wrong_usage_has_status_2(tree, arguments):
    assert "--help" in tree.run("profrt", "record", *arguments, status=2).stderr


@pytest.mark.parametrize(
    ("modes", "library"),
    [("wall", "preload"), ("wall,cpu", "preload"), ("heap", "heap-preload"), ("cpu,heap,wall", "heap-preload")],
)
def test_modes_pass_on_in_order_and_heap_among_them_preloads_its_hooks(tree, modes, library):
    lines = tree.run("profrt", "record", "--mode", modes, "env").stdout.splitlines()
    assert f"PROFRT={modes}" in lines
    folders = ["lib", "lib/profrt/$PLATFORM"]
    assert {f"LD_PRELOAD={tree.prefix}/{folder}/libprofrt-{library}.so" for folder in folders} & set(lines)


@pytest.mark.parametrize("command", ["profrt record", "profrt lake exe", "cargo-profrt run"])
@pytest.mark.parametrize(
    ("modes", "problem"),
    [("cpu,fast", "'fast' is not a mode"), ("cpu,", "missing in 'cpu,'"), ("heap,heap", "'heap' is given twice")],
)
def test_a_wrong_list_of_modes_is_named_with_the_choices(tree, command, modes, problem):
    message = tree.run(*command.split(), "--mode", modes, "app", status=2).stderr
    assert problem in message and "cpu, wall, heap" in message


def test_a_profile_in_a_users_subfolder_is_the_runs_and_one_in_any_other_is_not(tree, spin):
    script = """for folder in user-65534 user-old user-1/user-2; do PROFRT_OUT=$PROFRT_OUT/$folder "$0" 1; done
                PROFRT=0 exec sh -c 'rm "$PROFRT_OUT"/*.profrt'"""
    message = record(tree, "sh", "-c", script, spin).stderr
    assert len(list(tree.folder.rglob("spin.*.profrt"))) == 3
    assert "the profile is profrt-out/user-65534/spin." in message


def test_a_tree_moved_to_a_path_with_a_space_works_through_a_link(tree, spin):
    moved = Tree(shutil.copytree(tree.prefix, tree.folder / "my tools", symlinks=True), tree.folder)
    (tree.folder / "link").symlink_to(moved.prefix / "bin/profrt")
    result = moved.run("./link", "record", "--", spin, "20", env={"TMPDIR": tree.folder})
    assert "hot_leaf" in follow_advice(moved, result)

    moved.run("sh", "-c", 'eval "gcc -O2 \\"\\$0\\" -o linked $(./link flags --lang c --preset exact)"', SPIN)
    moved.profile("./linked")
    assert_spin_profile(moved.folded())


@pytest.mark.parametrize(("value", "folder"), [(" spaced\t", "spaced"), ("  ", "profrt-out")])
def test_spaces_around_the_folders_variable_do_not_count(tree, spin, value, folder):
    record(tree, spin, "1", env={"PROFRT_OUT": value})
    assert [path.parent.name for path in tree.folder.rglob("*.profrt")] == [folder]
