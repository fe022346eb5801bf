"""From a fresh clone: the demo, then each way to install, used after the clone and its build are gone.

Compiling the clone takes minutes, so only --long does. Otherwise the clone is configured, and the project's own build
stands in for what it would have compiled.
"""

import shlex
import shutil
from types import SimpleNamespace

import pytest
from matrix import long
from support import ROOT, Tree, need
from toolchains import SPIN, assert_spin_profile, git_url

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=["borrowed", long("compiled")])
def fresh(request, module_tree):
    need("dpkg-shlibdeps")
    folder = module_tree.folder / request.param
    folder.mkdir()
    tree = Tree(module_tree.prefix, folder)
    tree.run("git", "clone", git_url(tree), "clone")
    build = folder / "clone/build"
    if request.param == "borrowed":
        build = ROOT / "build"
        with open(folder / "clone/scripts/setup.sh", "a") as setup:
            print(f'build_and_install() {{ ln -s {shlex.quote(str(tree.prefix))} "$prefix"; }}', file=setup)
    demo = tree.run("clone/scripts/demo", timeout=3000).stdout
    tree.run("cmake", "--install", build, "--prefix", folder / "from-git")
    tree.run("cpack", "-B", folder / "packages", cwd=build)
    (archive,) = folder.glob("packages/*.tar.gz")
    (deb,) = folder.glob("packages/*.deb")
    for made in ("clone", "profrt.git", "packages/_CPack_Packages"):
        shutil.rmtree(folder / made)

    (folder / "from archive").mkdir()
    tree.run("tar", "-xf", archive, "-C", "from archive", "--strip-components=1")
    tree.run("dpkg-deb", "--extract", deb, "from-deb")
    return SimpleNamespace(demo=demo, deb=deb, folder=folder, source=build.parent)


def test_the_demo_prints_a_report(fresh):
    assert "words::count_with_tree" in fresh.demo


@pytest.mark.parametrize("installed", ["from-git", "from archive", "from-deb/usr"])
def test_the_main_job_runs(fresh, installed, tmp_path):
    tree = Tree(fresh.folder / installed, tmp_path)
    tree.profile(tree.build(SPIN))
    assert_spin_profile(tree.folded())
    tree.run("profrt", "record", "--", tree.build(SPIN, link=False, name="plain"), env={"TMPDIR": tmp_path})
    assert_spin_profile(tree.folded())
    assert "<html" in tree.report("--format", "html").stdout


@pytest.mark.parametrize("installed", ["from-git", "from archive", "from-deb/usr"])
def test_no_installed_text_points_into_the_source_or_the_build(fresh, installed, tree):
    assert tree.run("grep", "-rlIF", f"{fresh.source}/", fresh.folder / installed, status=1).stdout == ""


def test_the_deb_depends_on_what_the_commands_load_and_apt_accepts_it(fresh, tree):
    depends = tree.run("dpkg-deb", "--field", fresh.deb, "Depends").stdout
    assert all(name in depends for name in ("libc6", "libstdc++6", "libre2", "libfmt", "libutf8proc"))
    assert "Inst profrt" in tree.run("apt-get", "install", "--simulate", "--reinstall", fresh.deb).stdout


@pytest.mark.parametrize("command", ["profrt", "profrt-report", "cargo-profrt"])
def test_the_deb_has_manuals_and_completion_where_debian_looks(fresh, command):
    share = fresh.folder / "from-deb/usr/share"
    for file in ("man/man1/{}.1", "bash-completion/completions/{}", "zsh/vendor-completions/_{}"):
        assert (share / file.format(command)).stat().st_size > 0
