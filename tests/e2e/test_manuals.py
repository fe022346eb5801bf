"""--help, --version, man pages and shell completion agree with one another."""

import os
import pty
import re
import select
import subprocess

import pytest
from support import need

COMMANDS = ["profrt", "profrt-report", "cargo-profrt"]
LINES = [
    *COMMANDS,
    *(f"profrt {name}" for name in ("record", "serve", "flags", "check", "demangle", "lake exe")),
    *(f"cargo-profrt {name}" for name in ("run", "bench", "test")),
]


def long_options(tree, line):
    entries = re.findall(r"^ {1,10}(-\S+(?: +--\S+)?)", tree.run(*line.split(), "--help").stdout, re.M)
    return set(re.findall(r"--[a-z][a-z-]*", " ".join(entries)))


def complete_in_bash(tree, line):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); "_$1"; printf '%s\\n' "${COMPREPLY[@]}" """
    words = line.split(" ")
    return set(
        tree.run(
            "bash", "-c", script, tree.prefix / "share/bash-completion/completions" / words[0], *words
        ).stdout.split()
    )


def complete_in_fish(tree, line):
    file = tree.prefix / f"share/fish/vendor_completions.d/{line.split()[0]}.fish"
    script = "source $argv[1]; complete --do-complete $argv[2]"
    output = tree.run(need("fish"), "--no-config", "-c", script, file, line, env={"HOME": tree.folder}).stdout
    return {entry.split("\t")[0] for entry in output.splitlines()}


def complete_in_zsh(tree, line):
    """zsh completes only at a terminal. Ctrl-D lists the matches."""
    setup = f"fpath=('{tree.prefix}/share/zsh/site-functions' $fpath); autoload compinit; compinit -uD; bindkey -e"
    (tree.folder / ".zshrc").write_text(f"{setup}; LISTMAX=1000; PS1='ready> '")
    keyboard, terminal = pty.openpty()
    env = tree.environment({"ZDOTDIR": tree.folder, "TERM": "dumb", "COLUMNS": "300", "LINES": "500"})
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    with subprocess.Popen([need("zsh"), "-d"], env=env, cwd=tree.folder, start_new_session=True, **streams) as shell:

        def read_until(marker):
            screen = b""
            while marker not in screen and select.select([keyboard], [], [], 60)[0]:
                screen += os.read(keyboard, 65536)
            return screen.decode()

        read_until(b"ready> ")
        os.write(keyboard, f"{line}\x04\x15echo fini$((1))shed\n".encode())
        screen = read_until(b"fini1shed")
        shell.kill()
    os.close(keyboard)
    os.close(terminal)
    return set(screen.split())


SHELLS = pytest.mark.parametrize("complete", [complete_in_bash, complete_in_fish, complete_in_zsh])


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_the_packages_version(tree, command):
    version = re.search(r"Version: (.*)", (tree.prefix / "lib/pkgconfig/profrt.pc").read_text())[1]
    assert version in tree.run(command, "--version").stdout.split()


@pytest.mark.parametrize("line", LINES)
def test_help_has_examples_and_the_man_page_has_them_and_every_option(tree, line):
    page = tree.prefix / f"share/man/man1/{line.split()[0]}.1"
    manual = tree.run(need("man"), "--warnings", "--local-file", page, env={"MANWIDTH": "200", "LC_ALL": "C"})
    assert manual.stderr == ""
    first_example = tree.run(*line.split(), "--help").stdout.split("Examples:\n")[1].splitlines()[0]
    assert first_example.strip() in manual.stdout
    assert "--help" in long_options(tree, line)
    assert long_options(tree, line) <= set(re.findall(r"--[a-z][a-z-]*", manual.stdout))


@SHELLS
@pytest.mark.parametrize("line", ["profrt-report", "profrt flags", "profrt lake exe", "cargo-profrt bench"])
def test_every_option_is_completed(tree, complete, line):
    assert long_options(tree, line) <= complete(tree, f"{line} --")


@SHELLS
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("profrt ", {"record", "flags", "check", "demangle", "lake"}),
        ("profrt flags --preset ", {"minimal", "recommended", "perf", "exact"}),
        ("profrt record --mode ", {"cpu", "wall", "heap"}),
        ("profrt-report --color ", {"auto", "always", "never"}),
        ("profrt-report --format ", {"text", "folded", "svg"}),
    ],
)
def test_subcommands_and_values_are_completed(tree, complete, line, expected):
    assert expected <= complete(tree, line)
