"""Work on tokio and rayon stays in its region, and reads as the program wrote it."""

import pytest
from criterion import criterion_options
from support import need
from toolchains import SPIN, crate_user_manifest, write_files

pytestmark = pytest.mark.slow
DEPENDENCIES = 'rayon = "1"\ntokio = { version = "1", features = ["rt-multi-thread"] }\n'


@pytest.fixture(scope="module")
def run(module_tree):
    files = {
        "Cargo.toml": crate_user_manifest(module_tree) + DEPENDENCIES,
        "src/main.rs": SPIN.with_name("pools.rs").read_text(),
    }
    write_files(module_tree.folder, files)
    cargo = [need("cargo"), "profrt", "run", "--no-report", *criterion_options("pools")]
    return lambda how: float(module_tree.run(*cargo, how).stdout)


@pytest.mark.parametrize("how", ["tokio", "blocking", "rayon"])
def test_two_kinds_of_work_have_their_true_shares(module_tree, run, how):
    true_share = run(how)
    large, small = (module_tree.folded("--region", name).total for name in ["large", "small"])
    assert large / (large + small) == pytest.approx(true_share, abs=0.03)
    assert large + small > 0.9 * module_tree.folded().total
    assert "thread pool" not in module_tree.report("--by", "region").stderr


def test_an_async_function_has_its_own_name_and_no_executor_above_it(module_tree, run):
    run("tokio")
    assert module_tree.folded().share(lambda frames: frames[:2] == ["app::search", "app::burn"]) > 0.9
    assert module_tree.folded("--full").share_under("^tokio::runtime") > 0.9
    run("nested")
    assert module_tree.folded().share(lambda frames: "app::nested::{async block}::{{closure}}" in frames) > 0.9


def test_a_region_that_leaves_its_work_to_a_pool_is_explained(module_tree, run):
    run("inside")
    assert "shares its work with a thread pool" in module_tree.report().stderr
    run("around")
    for options in [("--region", "large"), ("--by", "region")]:
        assert "`context.run`" in module_tree.report(*options, status=None).stderr
