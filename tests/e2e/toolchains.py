"""What the tests of the toolchain integrations share."""

import shutil

from support import ROOT, need

SPIN = ROOT / "tests/programs/integrations/spin.c"
ALLOCATES = "#include <stdlib.h>\nvoid* volatile kept;\nint main(void) { kept = malloc(3000000); return 0; }\n"


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def snapshot(folder):
    """Tells whether any file under the folder was added, removed or written."""
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def assert_spin_profile(folded):
    """The profile of spin.c has whole stacks on both threads."""
    assert folded.whole_share() >= 0.95, folded.stacks
    assert folded.share(lambda frames: {"main", "hot_main", "hot_leaf"} <= set(frames)) > 0.2, folded.stacks
    assert folded.share(lambda frames: {"hot_thread", "hot_leaf"} <= set(frames)) > 0.2, folded.stacks


def git_url(tree):
    """A local repository that holds the project as it is now, committed or not."""
    repository = tree.folder / "profrt.git"
    if not repository.exists():

        def made_by_building(folder, names):
            at_top = folder == str(ROOT)
            made = {".git", ".lake", "target", "node_modules", "profrt-out"}
            return [name for name in names if name in made or (at_top and name.startswith("build"))]

        shutil.copytree(ROOT, repository, ignore=made_by_building)
        git = [need("git"), "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
        for words in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Snapshot"]):
            tree.run(*git, *words, cwd=repository)
    return repository.as_uri()


def crate_user_manifest(tree):
    """Cargo.toml of a package `app` that depends on the installed crate."""
    return f"""[package]
        name = "app"
        version = "0.1.0"
        edition = "2021"
        [dependencies]
        profrt.path = "{tree.prefix}/share/profrt/rust"
    """
