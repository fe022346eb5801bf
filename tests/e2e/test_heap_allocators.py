"""Every allocation is counted once, whichever allocator serves it and however that is linked."""

import re

import pytest
from support import ROOT, need

PROGRAMS = "tests/programs/allocators/"
EVERY_ALLOCATION = {"PROFRT_HEAP_BYTES": 1}
EXACT = {"PROFRT": "heap", **EVERY_ALLOCATION}
HOOKS = ["-lprofrt-heap", "-lprofrt"]
RECORD = ["profrt", "record", "--mode", "heap", "--"]
STATIC_JEMALLOC = ["-l:libjemalloc_pic.a", "-lm"]
PLAIN_CALLS = {"kept": (4000, 3000), "freed": (700, 0)}
OWN_CALLS = {"kept": (1000 + 32000 + 4001 + 4096, 1000 + 30000 + 4096), "freed": (700, 0)}


def build(tree, source, *flags, **options):
    return tree.build(PROGRAMS + source, "-L", tree.prefix / "lib", *flags, link=False, **options)


def bytes_by_site(tree, *names):
    """What each function allocated, and how much of it is live."""
    profiles = [tree.folded("--metric", metric) for metric in ("alloc-bytes", "live-bytes")]
    return {name: tuple(each.weight(lambda frames, name=name: name in frames) for each in profiles) for name in names}


def run_exactly(tree, how, *command, env=None):
    """`how` is linked or recorded."""
    if how == "linked":
        return tree.run(*command, env={**EXACT, **(env or {})})
    return tree.run(*RECORD, *command, env={**EVERY_ALLOCATION, **(env or {})})


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
@pytest.mark.parametrize("allocator", [["-ljemalloc"], STATIC_JEMALLOC, ["-lmimalloc"]], ids=" ".join)
def test_the_program_keeps_its_allocator_in_any_order_of_libraries(tree, linker, allocator):
    for order in (allocator + HOOKS, HOOKS + allocator):
        program = build(tree, "which_allocator.c", f"-fuse-ld={linker}", "-Wl,--as-needed", *order)
        assert tree.run(program).stdout == tree.run(program, env=EXACT).stdout == "another\n", order
    assert bytes_by_site(tree, "kept") == {"kept": (50000, 50000)}


def test_the_hooks_define_no_function_of_an_allocators(tree):
    listing = tree.run(need("nm"), "-gP", "--defined-only", tree.prefix / "lib/libprofrt_heap_impl.a").stdout
    assert set(re.findall(r"^(\S+) \w ", listing, re.MULTILINE)) == {
        "profrt_heap_hooks",
        "__gmon_start__",
        "profrt_start",
        "profrt_program_calls_start",
    }


def test_the_hooks_keep_no_library_that_the_linker_would_drop(tree):
    def needed(*flags):
        program = build(tree, "plain_calls.c", "-Wl,--as-needed", *flags, "-lc", "-lstdc++", "-lmimalloc")
        return re.findall(r"\(NEEDED\).*", tree.run(need("readelf"), "-d", program).stdout)

    assert needed(*HOOKS) == needed()


@pytest.mark.parametrize("how", ["linked", "recorded"])
@pytest.mark.parametrize(
    "flags",
    [["-DJEMALLOC", "-ljemalloc"], ["-DJEMALLOC", *STATIC_JEMALLOC], ["-DMIMALLOC", "-lmimalloc"]],
    ids=["jemalloc", "jemalloc linked in", "mimalloc"],
)
def test_an_allocators_own_calls_are_followed(tree, flags, how):
    run_exactly(tree, how, build(tree, "own_calls.c", *flags, *(HOOKS if how == "linked" else [])))
    assert bytes_by_site(tree, *OWN_CALLS) == OWN_CALLS


@pytest.mark.parametrize(
    "flags",
    [["-static"], ["-static-pie"], ["-static", *STATIC_JEMALLOC], ["-no-pie", "-fno-pie"], ["-fno-plt", "-Wl,-z,now"]],
    ids=" ".join,
)
def test_the_printed_flags_see_the_allocator_however_the_program_is_linked(tree, flags):
    printed = tree.run("profrt", "flags", "--lang", "c", "--heap").stdout.split()
    program = build(tree, "plain_calls.c", *flags, *printed)
    tree.run(need("objcopy"), "--only-keep-debug", program, "app.debug")
    tree.run("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", program)
    assert tree.run(program, env={**EXACT, "PROFRT_QUIET": 1}).stderr == ""
    assert bytes_by_site(tree, *PLAIN_CALLS) == PLAIN_CALLS


@pytest.mark.parametrize(
    "flags",
    [["-ltcmalloc_minimal"], STATIC_JEMALLOC, ["-l:libtcmalloc_minimal.a"], ["-static-libstdc++"]],
    ids=" ".join,
)
def test_every_form_of_new_and_delete_is_followed(tree, flags):
    tree.run(build(tree, "../modes/objects.cpp", *flags, *HOOKS), env=EXACT)
    expected = {"objects_deleted": (800_000, 0), "objects_leaked": (2000, 2000)}
    assert bytes_by_site(tree, *expected) == expected


@pytest.mark.parametrize("flags", [["-ljemalloc"], STATIC_JEMALLOC, ["-static"]], ids=" ".join)
def test_counting_goes_on_after_new_has_thrown(tree, flags):
    tree.run(build(tree, "failed_new.cpp", *flags, *HOOKS), env=EXACT)
    assert bytes_by_site(tree, "kept") == {"kept": (3000, 3000)}


@pytest.mark.parametrize("how", ["linked", "recorded"])
def test_an_allocator_in_layers_counts_once_and_as_asked_for(tree, how):
    shim = build(tree, "layers.c", "-shared", "-fPIC", "-fno-builtin", name="layers.so")
    program = build(tree, "plain_calls.c", "-Wl,--no-as-needed", shim, *(HOOKS if how == "linked" else []))
    run_exactly(tree, how, program)
    assert bytes_by_site(tree, *PLAIN_CALLS) == PLAIN_CALLS


@pytest.mark.parametrize("flags", [[], ["-ljemalloc"], STATIC_JEMALLOC, ["-lmimalloc"], ["-static"]], ids=" ".join)
def test_a_block_whose_usable_size_is_asked_for_counts_in_full(tree, flags):
    program = build(tree, "usable_sizes.c", *flags, *HOOKS)
    for sampling, error in [(1, 0), (500, 0.05)]:
        output = tree.run(program, env={"PROFRT": "heap", "PROFRT_HEAP_BYTES": sampling}).stdout
        assert bytes_by_site(tree, "claims")["claims"] == pytest.approx(tuple(map(int, output.split())), rel=error)


@pytest.fixture(scope="module")
def library(module_tree):
    return build(module_tree, "plain_calls.c", "-DLIBRARY", "-shared", "-fPIC", name="libplain.so")


@pytest.mark.parametrize("how", ["linked", "recorded"])
def test_a_librarys_constructor_is_in_the_profile(tree, library, how):
    program = build(tree, "which_allocator.c", "-Wl,--no-as-needed", library, *(HOOKS if how == "linked" else []))
    run_exactly(tree, how, program)
    assert bytes_by_site(tree, "constructed") == {"constructed": (5000, 5000)}
    assert tree.folded().whole_share() == 1


@pytest.mark.parametrize("binding", ["now", "lazy", "deep now", "deep lazy"])
@pytest.mark.parametrize("allocator", [[], ["-ljemalloc"]], ids=["glibc", "jemalloc"])
def test_a_plugin_is_seen_and_keeps_the_allocator_that_it_was_bound_to(tree, library, binding, allocator):
    # A plugin that is bound straight to libc could not free jemalloc's block.
    hands_over = [] if allocator and "deep" in binding else ["hand over"]
    tree.run(build(tree, "loads_plugin.c", *allocator, *HOOKS), library, binding, *hands_over, env=EXACT)
    expected = {**PLAIN_CALLS, "constructed": (5000, 5000), "handed_over": (900 * len(hands_over), 0)}
    assert bytes_by_site(tree, *expected) == expected


def test_a_plugins_thread_local_storage_is_seen(tree):
    source = tree.folder / "plugin.c"
    source.write_text(
        "__thread char scratch[70000];\n__attribute__((constructor)) void uses(void) { scratch[5] = 1; }\n"
    )
    plugin = tree.build(source, "-shared", "-fPIC", link=False, name="plugin.so")
    run_exactly(tree, "recorded", "/usr/bin/python3", "-Sc", f"import _ctypes; _ctypes.dlopen('{plugin}')")
    assert bytes_by_site(tree, "uses") == {"uses": (70000, 70000)}


def test_an_allocator_that_comes_with_a_plugin_is_seen(tree):
    plugin = build(tree, "own_calls.c", "-DMIMALLOC", "-shared", "-fPIC", "-lmimalloc", name="plugin.so")
    run_exactly(tree, "recorded", build(tree, "loads_plugin.c"), plugin, "deep now")
    assert bytes_by_site(tree, *OWN_CALLS) == OWN_CALLS


@pytest.mark.parametrize("how", ["linked", "recorded"])
def test_hooking_the_programs_own_malloc_changes_no_register(tree, how):
    program = build(tree, "malloc_in_same_file.c", "-fno-builtin", *(HOOKS if how == "linked" else []))
    assert run_exactly(tree, how, program).stdout.splitlines()[0] == tree.run(program).stdout.splitlines()[0]
    allocated = tree.folded().weight(lambda frames: frames[-1] == "churn")
    live = tree.folded("--metric", "live-bytes").weight(lambda frames: frames[-1] == "churn")
    assert (allocated, live) == (100_000, 25_000)


@pytest.mark.parametrize("flags", [[], ["-static"], STATIC_JEMALLOC], ids=["shared", "static", "linked in"])
def test_a_late_start_sees_calls_through_pointers_that_were_saved_before_it(tree, flags):
    tree.run(build(tree, "late_start.c", *flags, *HOOKS), env=EVERY_ALLOCATION)
    assert bytes_by_site(tree, "kept", "freed_by_pointer") == {"kept": (3000, 3000), "freed_by_pointer": (7000, 0)}


@pytest.mark.parametrize(
    "flags",
    [[f"-fuse-ld={each}"] for each in ("bfd", "gold", "lld", "mold")]
    + [["-ljemalloc"], ["-flto"], ["-no-pie", "-fno-pie"]],
    ids=" ".join,
)
def test_a_late_start_beside_a_thread_changes_no_address_and_misses_no_free(tree, flags):
    tree.run(build(tree, "late_start.c", *flags, *HOOKS), "thread", env=EVERY_ALLOCATION)
    assert bytes_by_site(tree, "kept", "freed_by_pointer") == {"kept": (3000, 3000), "freed_by_pointer": (7000, 0)}


def test_where_the_hooks_could_not_foresee_a_late_start_that_is_said_and_a_reused_address_counts_as_freed(tree):
    program = build(tree, "late_start.c", *reversed(HOOKS))
    assert "before -lprofrt" in tree.run(program, "thread", "any address", env=EVERY_ALLOCATION).stderr
    assert bytes_by_site(tree, "kept", "freed_by_pointer") == {"kept": (3000, 3000), "freed_by_pointer": (7000, 70)}


def test_code_is_not_changed_beside_a_thread_and_the_message_gives_the_way_out(tree):
    program = build(tree, "late_start.c", *STATIC_JEMALLOC, *HOOKS)
    assert "PROFRT_PAUSED=1" in tree.run(program, "thread", env=EVERY_ALLOCATION).stderr


def test_where_code_cannot_be_changed_only_a_linked_in_allocator_is_missed_and_that_is_said(tree):
    launcher = build(tree, "no_writable_code.c")
    tree.run(launcher, build(tree, "plain_calls.c", *HOOKS), env=EXACT)
    assert bytes_by_site(tree, *PLAIN_CALLS) == PLAIN_CALLS
    linked_in = build(tree, "plain_calls.c", *STATIC_JEMALLOC, *HOOKS, name="linked-in")
    assert "MemoryDenyWriteExecute" in tree.run(launcher, linked_in, env=EXACT).stderr


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_program_under_address_sanitizer_has_a_heap_profile(tree, compiler):
    run_exactly(
        tree,
        "recorded",
        build(tree, "plain_calls.c", "-fsanitize=address", compiler=compiler),
        env={"ASAN_OPTIONS": "detect_leaks=0"},
    )
    assert bytes_by_site(tree, *PLAIN_CALLS) == PLAIN_CALLS


def warnings_of(tree):
    """Those of the report, or its error if it has no sample."""
    return tree.report(status=None).stderr


@pytest.mark.parametrize(("sampling", "is_linked"), [({}, False), (EVERY_ALLOCATION, True)], ids=["sampled", "exact"])
def test_a_rust_allocator_that_no_hook_sees_is_named_as_the_cause(tree, sampling, is_linked):
    flags = [*tree.link_flags, "-lprofrt-heap"] if is_linked else []
    tree.run(need("rustc"), "-O", "-o", "pages", ROOT / PROGRAMS / "own_pages.rs", *flags)
    tree.run(*RECORD, "./pages", env=sampling)
    said = warnings_of(tree)
    assert re.search(r"held 6\d\.\d MiB.*#\[global_allocator\].*profrt::Allocator", said, re.DOTALL), said
    assert "too little" not in said


@pytest.mark.parametrize(
    ("flags", "how", "advice"),
    [([], "mapped", "profrt_heap_alloc"), ([*STATIC_JEMALLOC, "-DJEMALLOC", "-s"], "blocks", "stripped")],
    ids=["own pages", "stripped"],
)
def test_memory_that_the_heap_does_not_explain_is_pointed_out(tree, flags, how, advice):
    hidden = ["-Wl,--exclude-libs,ALL"] if flags else []
    tree.run(*RECORD, build(tree, "holds_memory.c", *flags, *hidden), how)
    assert advice in warnings_of(tree)


@pytest.mark.parametrize("sampling", [{}, EVERY_ALLOCATION], ids=["sampled", "exact"])
@pytest.mark.parametrize("how", ["blocks", "tiny", "paused"])
def test_a_heap_that_is_seen_draws_no_such_warning(tree, how, sampling):
    tree.run(
        build(tree, "holds_memory.c", "-DLINKED", "-I", tree.prefix / "include", *HOOKS),
        how,
        env={"PROFRT": "heap", **sampling},
    )
    assert "held" not in tree.report().stderr


def test_where_frees_are_inlined_as_from_lean_4_35_an_address_that_is_used_again_counts_as_freed(tree):
    tree.run(build(tree, "inlined_frees.c", *HOOKS), env=EXACT)
    assert "Go by alloc-bytes" in warnings_of(tree)
    assert bytes_by_site(tree, "churn") == {"churn": (48_000, 48)}
