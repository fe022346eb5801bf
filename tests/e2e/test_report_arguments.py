"""A command line can hold a password, so what is written for sharing names only the program."""

import gzip
import json
import zlib

import pytest

SECRET = "hunter2x"
EXTENSIONS = ["txt", "tree", "json", "html", "svg", "speedscope.json", "firefox.json", "profrtz", "pb.gz", "folded"]


@pytest.fixture(scope="module")
def server(module_tree):
    program = module_tree.build("tests/programs/report/retitled.c")
    module_tree.profile(program, f"--password={SECRET}", f"postgres://me:{SECRET}@db")
    return module_tree


def written(tree, extension, *options):
    tree.report("-o", f"out.{extension}", *options)
    data = (tree.folder / f"out.{extension}").read_bytes()
    if extension == "profrtz":
        return zlib.decompress(data[9:])
    return gzip.decompress(data) if extension == "pb.gz" else data


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_file_has_arguments_only_on_request(server, extension):
    assert SECRET.encode() not in written(server, extension, "--process", SECRET)
    if extension not in ("folded", "pb.gz"):
        assert SECRET.encode() in written(server, extension, "--with-arguments")


def test_the_program_is_still_named(server):
    processes = json.loads(server.report("--format", "json").stdout)["processes"]
    assert [(process["name"], process["command"]) for process in processes] == [("retitled", "retitled")] * 2


def test_a_program_keeps_its_name_through_a_link_in_a_folder_with_a_space(server, tree):
    (tree.folder / "my tools").mkdir()
    (tree.folder / "my tools/prog").symlink_to(server.folder / "retitled")
    tree.profile(tree.folder / "my tools/prog")
    assert json.loads(tree.report("--format", "json").stdout)["processes"][0]["name"] == "prog"


def test_text_has_them_until_it_is_sent_to_a_file(server):
    assert SECRET in server.report().stdout
    server.run("sh", "-c", "profrt-report --by process > redirected")
    text = (server.folder / "redirected").read_text()
    assert "retitled" in text and SECRET not in text


def test_a_saved_profile_that_has_them_does_not_pass_them_on(server):
    server.report("-o", "whole.profrtz", "--with-arguments")
    assert SECRET in server.report("whole.profrtz").stdout
    assert SECRET.encode() not in written(server, "html", "whole.profrtz")


def test_a_title_is_shown_as_ps_shows_it_and_shared_only_as_far_as_it_names_a_role(tree):
    tree.profile(tree.build("tests/programs/report/titled.c"), "x" * 40)
    text = tree.report("--by", "process").stdout
    assert "  titled: worker process " in text and "  titled: master process secret " in text
    tree.report("-o", "out.profrtz")
    shared = tree.report("out.profrtz", "--format", "json").stdout
    for table in ("processes", "threads"):
        assert {"titled: worker process", "titled: master process"} <= {
            row["name"] for row in json.loads(shared)[table]
        }
    assert "secret" not in shared


@pytest.mark.parametrize(
    "title", [f"postgres://bob:{SECRET}@db", f"worker[me:{SECRET}@db]", f"srv:--key=a/{SECRET}", SECRET]
)
def test_a_title_without_a_space_is_not_taken_for_the_name(tree, title):
    tree.profile(tree.build("tests/programs/report/title_then_fork.c"), title)
    assert SECRET in tree.report().stdout
    shared = tree.report("--format", "json").stdout
    assert [process["name"] for process in json.loads(shared)["processes"]] == ["title_then_fork"] * 2
    assert SECRET not in shared


@pytest.mark.parametrize("extension", ["json", "html", "svg", "firefox.json", "profrtz", "pb.gz"])
def test_a_pattern_that_matches_no_process_is_not_shared(server, extension):
    options = ["--process", "retitled", "--process", "swordfish"]
    assert b"swordfish" not in written(server, extension, *options)
    assert b"swordfish" in written(server, extension, *options, "--with-arguments")


def test_a_pattern_is_not_shared_by_a_warning_about_the_base(server, tree):
    tree.profile(server.folder / "retitled")
    options = [server.folder / "profrt-out", "--diff", "profrt-out", "--process", SECRET]
    shared = written(tree, "json", *options)
    assert b"in the base: no sample is left" in shared and SECRET.encode() not in shared
