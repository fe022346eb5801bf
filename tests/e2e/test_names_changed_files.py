"""Names when a binary's file is replaced, moved or deleted while the program runs."""

import os
import shutil

import pytest
from support import OWN_NAMES, Folded, need

PROGRAMS = "tests/programs/names"
NO_ID = "-Wl,--build-id=none"
BOTH_KINDS = pytest.mark.parametrize("kind", ["id", "none"])
KINDS = {"id": ["-Wl,--build-id"], "none": [NO_ID], "large": [NO_ID, "-DBALLAST=2000000"]}
RUN = ("run", 40)


@pytest.fixture(scope="module")
def built(module_tree):
    """The host, and two versions of the plugin and of the host that differ in a static function's name."""
    for version in ("old", "new"):
        name = f"-DINNER={version}_code"
        module_tree.build(f"{PROGRAMS}/shuffle_files.c", name, NO_ID, name=f"host.{version}")
        for kind, flags in KINDS.items():
            module_tree.build(
                f"{PROGRAMS}/plugin.c", "-shared", "-fPIC", name, *flags, name=f"{kind}.{version}", link=False
            )
    module_tree.build(f"{PROGRAMS}/shuffle_files.c", name="host")
    return module_tree.folder


class Scene:
    """A folder with the old plugin as `lib.so`, the new one as `new`, and a copy of the old one in `kept`."""

    def __init__(self, tree, built, kind="none", library="lib.so"):
        self.tree = tree
        self.host = built / "host"
        self.library = tree.folder / library
        self.library.parent.mkdir(parents=True, exist_ok=True)
        (tree.folder / "kept").mkdir()
        shutil.copy2(built / f"{kind}.old", self.library)
        shutil.copy2(built / f"{kind}.old", tree.folder / "kept/any-name")
        shutil.copy2(built / f"{kind}.new", tree.folder / "new")

    def play(self, *steps, env=None, **options):
        self.tree.profile(self.host, *steps, env={"PROFRT_OUT": self.tree.folder / "out", **(env or {})}, **options)

    def report(self, *arguments):
        """The names of the functions that `plugin_work` called, and the warnings."""
        result = self.tree.report("out", "--format", "folded", "--full", *(arguments or OWN_NAMES))
        stacks = [frames for frames, _ in Folded(result.stdout).stacks if "plugin_work" in frames[:-1]]
        called = {frames[frames.index("plugin_work") + 1] for frames in stacks}
        return {"nameless" if "+0x" in name else name for name in called}, result.stderr

    def expect_only_exports(self):
        called, warnings = self.report()
        assert called == {"nameless"}
        assert warnings.count("only its exported functions have names") == 1
        called, warnings = self.report("--debug-dir", "kept")
        assert called == {"old_code"}
        assert "exported functions" not in warnings
        assert self.report()[0] == {"old_code"}
        self.tree.forget_names()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("is_sampled_first", [False, True])
def test_a_library_that_is_renamed_over_never_has_the_new_names(tree, built, kind, is_sampled_first):
    scene = Scene(tree, built, kind)
    scene.play("load", scene.library, *(RUN if is_sampled_first else ()), "rename", "new", "lib.so", *RUN)
    scene.expect_only_exports()
    if not is_sampled_first:
        shutil.copy(scene.library, tree.folder / "a-copy-of-the-new")
        assert scene.report("--debug-dir", ".")[0] == {"nameless"}


def test_a_library_that_was_deleted_does_not_have_the_names_of_a_later_one(tree, built):
    scene = Scene(tree, built)
    scene.play("load", scene.library, "delete", "lib.so", *RUN, "rename", "new", "lib.so")
    scene.expect_only_exports()
    assert scene.report("--debug-dir", ".")[0] == {"nameless"}


@BOTH_KINDS
@pytest.mark.parametrize(
    "steps",
    [
        pytest.param(("load", "./lib.so", "delete", "lib.so", *RUN), id="before its first sample"),
        pytest.param(("load", "./lib.so", *RUN, "delete", "lib.so"), id="after its last sample"),
        pytest.param(("load", "./lib.so", *RUN, "unload", "delete", "lib.so"), id="after dlclose"),
        pytest.param(("load", "./lib.so", *RUN, "delete", "lib.so", "fork", *RUN), id="before a fork"),
        pytest.param(("load-from-memory", "lib.so", "delete", "lib.so", *RUN), id="memfd"),
    ],
)
def test_a_deleted_library_keeps_its_exported_names(tree, built, kind, steps):
    scene = Scene(tree, built, kind)
    scene.play(*steps)
    called, warnings = scene.report()
    assert called == {"nameless"} and "only its exported functions have names" in warnings
    assert scene.report("--debug-dir", "kept")[0] == {"old_code"}


@BOTH_KINDS
@pytest.mark.parametrize("ending", [(), ("unload",)])
def test_a_sandboxed_host_survives_and_has_names(tree, built, kind, ending):
    scene = Scene(tree, built, kind)
    scene.play("load", "./lib.so", "sandbox", *RUN, "sleep", 300, *RUN, *ending)
    assert scene.report()[0] == {"old_code"}


def test_neither_sampling_nor_exit_asks_about_a_path(tree, built):
    scene = Scene(tree, built)
    # Under an earlier filter a new one goes unseen, so the loader must not have its first sample after it.
    scene.play("load", scene.library, "run-loader", *RUN, "raw-sandbox", "sleep", 300, *RUN)
    assert scene.report()[0] == {"old_code"}


def test_dlclose_looks_at_other_libraries_only_now_and_then(tree, built):
    scene = Scene(tree, built, "id")
    calls = 300
    steps = ["load", scene.library, *RUN, *["close-nothing"] * calls]
    tree.profile(need("strace"), "-o", "trace", "-P", scene.library, "-e", "trace=%file", scene.host, *steps)
    assert 0 < (tree.folder / "trace").read_text().count("lib.so") < calls / 2


def test_the_list_of_mappings_is_not_read_for_an_old_library(tree, built):
    scene = Scene(tree, built)
    tree.profile(need("strace"), "-o", "trace", "-e", "trace=%file", scene.host, "load", "./lib.so", *RUN)
    calls = (tree.folder / "trace").read_text().split("./lib.so", 2)[2]
    assert str(scene.library) in calls and "/proc/self/maps" not in calls


def test_one_relative_name_in_two_folders_is_two_modules(tree, built):
    scene = Scene(tree, built, library="a/lib.so")
    (tree.folder / "b").mkdir()
    shutil.copy(tree.folder / "new", tree.folder / "b/lib.so")
    turn = ("load", "./lib.so", "chdir", "..", *RUN, "unload")
    scene.play("chdir", "a", *turn, "chdir", "b", *turn)
    assert scene.report()[0] == {"old_code", "new_code"}


def test_a_linked_library_that_is_touched_keeps_its_names(tree, built):
    scene = Scene(tree, built)
    steps = ["load", scene.library, "sleep", 20, "touch", "lib.so", *RUN]
    scene.play(*steps, env={"LD_PRELOAD": scene.library})
    assert scene.report()[0] == {"old_code"}


def test_a_function_that_is_not_exported_is_one_frame(tree, built):
    scene = Scene(tree, built)
    scene.play("load", scene.library, "delete", "lib.so", *RUN)
    symbols = tree.run(need("nm"), "kept/any-name").stdout.split()
    start = int(symbols[symbols.index("old_code") - 2], 16)
    assert tree.folded("out", "--full").share_under(rf"^lib\.so\+{start:#x}$") > 0.6


def test_the_profile_holds_no_names_of_a_library_that_stays(tree, built):
    scene = Scene(tree, built)
    scene.play("load", scene.library, *RUN)
    [profile] = (tree.folder / "out").glob("*.profrt")
    assert b"lib.so" in profile.read_bytes() and b"plugin_work" not in profile.read_bytes()


@pytest.mark.parametrize(("hash_style", "max_mb", "largest"), [("gnu", 256, 4.5e6), ("sysv", 1, 2e5)])
def test_the_exported_names_leave_room_for_samples(tree, built, hash_style, max_mb, largest):
    scene = Scene(tree, built)
    names = (f"export_{number}_{'x' * 2000}" for number in range(3000))
    functions = (f".globl {name}; .type {name}, @function; {name}: ret; .size {name}, 1\n" for name in names)
    (tree.folder / "many.s").write_text("".join(functions))
    flags = ["-shared", "-fPIC", "-s", "-DINNER=inner", "many.s", f"-Wl,-z,noexecstack,--hash-style={hash_style}"]
    tree.build(f"{PROGRAMS}/plugin.c", *flags, name="lib.so", link=False)
    scene.play("load", scene.library, "delete", "lib.so", *RUN, env={"PROFRT_MAX_MB": max_mb})
    [profile] = (tree.folder / "out").glob("*.profrt")
    assert b"export_" in profile.read_bytes()
    assert profile.stat().st_size < largest
    warnings = scene.report()[1]
    assert "size cap" not in warnings and "while the program ran" in warnings


@BOTH_KINDS
def test_a_relative_path_is_not_read_from_another_folder(tree, built, kind):
    scene = Scene(tree, built, kind)
    (tree.folder / "other").mkdir()
    scene.play("load", "./lib.so", "rename", "new", "other/lib.so", "chdir", "other", *RUN)
    assert scene.report()[0] == {"old_code"}


@BOTH_KINDS
@pytest.mark.parametrize("is_sampled_first", [False, True])
def test_a_link_that_is_switched_leaves_the_old_target_its_names(tree, built, kind, is_sampled_first):
    scene = Scene(tree, built, kind)
    (tree.folder / "link.so").symlink_to("lib.so")
    (tree.folder / "new-link").symlink_to("new")
    scene.play(
        "load", tree.folder / "link.so", *(RUN if is_sampled_first else ()), "rename", "new-link", "link.so", *RUN
    )
    called, warnings = scene.report()
    assert called == {"old_code"} and "link.so" not in warnings


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_library_that_is_loaded_again_from_a_new_file_is_another_module(tree, built, is_deleted):
    scene = Scene(tree, built)
    turn = ("load", scene.library, *(("delete", "lib.so") if is_deleted else ()), *RUN, "unload")
    if is_deleted:
        # With the files gone, only what is loaded can tell the two apart.
        new = tree.folder / "new"
        new.write_bytes(new.read_bytes().replace(b"__gmon_start__", b"__gmon_other__"))
    scene.play(*turn, "rename", "new", "lib.so", *turn)
    assert scene.report("--debug-dir", "kept")[0] == {"old_code", "nameless" if is_deleted else "new_code"}


@pytest.mark.parametrize("step", [("rename", "host.new", "host"), ("delete", "host")])
def test_the_main_program_may_be_replaced_too(tree, built, step):
    scene = Scene(tree, built)
    scene.host = shutil.copy(built / "host.old", tree.folder / "host")
    shutil.copy(built / "host.old", tree.folder / "kept")
    shutil.copy(built / "host.new", tree.folder)
    scene.play(*step, "fork", "run-own", 60)
    report = tree.report("out", "--format", "folded")
    assert "_code" not in report.stdout and "host+0x" in report.stdout and "--debug-dir" in report.stderr
    assert tree.folded("out", "--debug-dir", "kept").share_under("^old_code$") > 0.6


ODD_PATHS = {
    "spaces": " a b /lib c.so ",
    "newline": "two\nlines/lib\n.so",
    "escape": "lib\\012.so",
    "deleted": "lib.so (deleted)",
    "not UTF-8": os.fsdecode(b"\xff\xfe/lib\x80\x1b.so"),
    "long": "/".join(["\n" * 250] * 14) + "/lib.so",
}


@pytest.mark.parametrize("path", ODD_PATHS.values(), ids=ODD_PATHS)
def test_any_bytes_may_be_in_the_path(tree, built, path):
    scene = Scene(tree, built, library=path)
    scene.play("load", f"./{path}", *RUN)
    assert scene.report()[0] == {"old_code"}
    shutil.rmtree(tree.folder / "out")
    scene.play("load", f"./{path}", "rename", "new", path, *RUN)
    scene.expect_only_exports()


@pytest.mark.parametrize("change", [None, "rename", "overwrite"])
def test_overlayfs_hides_no_change_and_feigns_none(tree, built, change):
    scene = Scene(tree, built, library="lower/lib.so")
    shutil.copy(tree.folder / "new", tree.folder / "lower")
    for folder in ("upper", "work", "merged"):
        (tree.folder / folder).mkdir()
    library = tree.folder / "merged/lib.so"
    steps = ["load", library, "sleep", 20, *((change, "merged/new", library) if change else ()), *RUN]
    # The mount ends with the namespace, so the report is made in there too.
    script = """mount -t overlay overlay -o lowerdir=lower,upperdir=upper,workdir=work merged || exit 77
        PROFRT=1 LD_PRELOAD=$PWD/merged/lib.so "$@" && profrt-report --format folded --full"""
    namespaces = [need("unshare"), "--mount", *(["--map-root-user"] if os.geteuid() != 0 else [])]
    result = tree.run(*namespaces, "sh", "-c", script, "sh", scene.host, *steps, status=None)
    if result.returncode == 77 or result.stderr.startswith("unshare:"):
        pytest.skip("overlayfs cannot be mounted")
    assert "plugin_work" in result.stdout and "new_code" not in result.stdout
    assert ("old_code" in result.stdout) == (change is None)
    assert ("while the program ran" in result.stderr) == (change is not None)
