"""Regions and labels follow the work through the Rust crate and the Lean package."""

import shutil

import pytest
from support import lean_env, need
from toolchains import SPIN, crate_user_manifest, write_files


def contexts_of(tree, functions, regions, labels):
    """For each function, the regions and labels that its time has. None may have only a part of it."""

    def weights(*options):
        folded = tree.folded(*options)
        return {name: folded.share_under(rf"(^|::){name}$") * folded.total for name in functions}

    whole = weights()
    assert all(whole.values()), whole
    found = {name: set() for name in functions}
    for option, tags in (("--region", regions), ("--label", labels)):
        for tag in tags:
            for name, weight in weights(option, tag).items():
                # Work that takes a few instructions, such as entering a context, can be sampled on either side.
                share = weight / whole[name]
                assert not 0.02 < share < 0.98, (name, tag)
                if share > 0.5:
                    found[name].add(tag)
    return found


def assert_contexts(tree, expected):
    tags = set().union(*expected.values())
    labels = {tag for tag in tags if "=" in tag}
    assert contexts_of(tree, expected, tags - labels, labels) == expected


def test_rusts_contexts_cross_threads_and_awaits_and_reach_no_other_work(tree):
    source = SPIN.with_name("contexts.rs").read_text()
    write_files(tree.folder, {"Cargo.toml": crate_user_manifest(tree), "src/main.rs": source})
    tree.run(need("cargo"), "profrt", "run", "--no-report")
    expected = {
        "scoped": {"tenant=scoped"},
        "restored": {"tenant=main"},
        "other_thread": {"shared", "tenant=scoped"},
        "removed": {"shared"},
        "first_poll": {"request", "tenant=task"},
        "between_polls": {"tenant=main"},
        "later_poll": {"request", "tenant=task", "step=late"},
        "nested": {"request", "inner", "tenant=task", "step=late"},
        "after_cancel": {"outer", "tenant=main"},
    }
    assert_contexts(tree, expected)


@pytest.mark.slow
def test_leans_contexts_reach_the_tasks_that_are_spawned_in_them_or_given_them(tree):
    shutil.copytree(tree.prefix / "share/profrt/lean", tree.folder / "profrt")
    lakefile = """name = "app"
        require = [{name = "profrt", path = "profrt"}]
        lean_exe = [{name = "app", root = "Main"}]
    """
    write_files(tree.folder, {"lakefile.toml": lakefile, "Main.lean": SPIN.with_name("Contexts.lean").read_text()})
    alone = tree.run("lake", "exe", "app", env=lean_env()).stdout
    assert tree.run("profrt", "lake", "exe", "--no-report", "app", env=lean_env()).stdout == alone
    expected = {
        "scopedWork": {"tenant=scoped"},
        "restored": {"tenant=main"},
        "inTask": {"shared", "tenant=main"},
        "inPureTask": {"shared", "tenant=main"},
        "removed": {"shared"},
    }
    assert_contexts(tree, expected)
