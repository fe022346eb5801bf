"""--format firefox, against version 58 of the Firefox Profiler's processed format, and in the profiler's own code.

The tables below restate the required fields of that project's src/types/profile.ts, which its loader does not check.
"""

import json
from collections import Counter
from itertools import accumulate, pairwise

import pytest
from firefox_profiler import firefox_profiler
from handmade import HOSTILE_NAMES, MS, Handmade, compiler_run, deep_run, heap_run, hostile_run, wall_run
from support import OWN_NAMES

NUMBER = (int, float)
NULL = type(None)
COLOURS = "transparent purple green orange yellow lightblue blue brown magenta red lightred darkgrey grey".split()

META = {"interval": NUMBER, "startTime": NUMBER, "processType": int, "product": str, "stackwalk": int}
META |= {"version": int, "preprocessedProfileVersion": int, "markerSchema": list}
LIB = dict.fromkeys(["arch", "name", "path", "debugName", "debugPath", "breakpadId"], str) | {"codeId": (str, NULL)}
THREAD = {"processType": str, "processStartupTime": NUMBER, "processShutdownTime": (NUMBER, NULL), "name": str}
THREAD |= {"registerTime": NUMBER, "unregisterTime": (NUMBER, NULL), "pausedRanges": list, "isMainThread": bool}
THREAD |= {"pid": str, "tid": (int, str)}
COUNTER = {"name": str, "category": str, "description": str, "pid": str, "mainThreadIndex": int}

# A column has a type, or is an index into the named table followed by the values that stand for "none".
TABLES = {
    "samples": {"stack": ["stackTable", None], "time": NUMBER, "weight": NUMBER},
    "markers": {
        "data": (dict, NULL),
        "name": ["strings"],
        "startTime": (NUMBER, NULL),
        "endTime": (NUMBER, NULL),
        "phase": int,
        "category": ["categories"],
    },
    "stackTable": {"frame": ["frameTable"], "prefix": ["stackTable", None]},
    "frameTable": {
        "address": int,
        "inlineDepth": int,
        "category": ["categories", None],
        "subcategory": (int, NULL),
        "func": ["funcTable"],
        "nativeSymbol": ["nativeSymbols", None],
        "innerWindowID": (int, NULL),
        "line": (int, NULL),
        "column": (int, NULL),
    },
    "funcTable": {
        "name": ["strings"],
        "isJS": bool,
        "relevantForJS": bool,
        "resource": ["resourceTable", -1],
        "source": ["sources", None],
        "lineNumber": (int, NULL),
        "columnNumber": (int, NULL),
    },
    "resourceTable": {"lib": ["libs", None], "name": ["strings"], "host": ["strings", None], "type": int},
    "nativeSymbols": {"libIndex": ["libs"], "address": int, "name": ["strings"], "functionSize": (int, NULL)},
}


def check_fields(record, fields):
    for name, kind in fields.items():
        assert isinstance(record[name], kind), name


def check_table(table, columns, sizes):
    for name, kind in columns.items():
        assert isinstance(table[name], list) and len(table[name]) == table["length"], name
        for value in table[name]:
            if isinstance(kind, list):
                assert value in kind[1:] or value in range(sizes[kind[0]]), name
            else:
                assert isinstance(value, kind), name


def load(file):
    """Checks a whole file against the format."""
    profile = json.loads(file.read_text(encoding="utf-8"))
    meta, shared = profile["meta"], profile["shared"]
    check_fields(meta, META)
    assert meta["preprocessedProfileVersion"] == 58
    assert "grey" in [category["color"] for category in meta["categories"]]
    assert all(category["color"] in COLOURS and category["subcategories"] for category in meta["categories"])
    assert isinstance(profile["libs"], list) and all(isinstance(text, str) for text in shared["stringArray"])
    sizes = {"strings": len(shared["stringArray"]), "sources": shared["sources"]["length"]}
    sizes |= {"libs": len(profile["libs"]), "categories": len(meta["categories"])}
    check_table(shared["sources"], {"uuid": (str, NULL), "filename": ["strings"]}, sizes)
    for lib in profile["libs"]:
        check_fields(lib, LIB)
    for counter in profile["counters"]:
        check_fields(counter, COUNTER)
        check_table(counter["samples"], {"time": NUMBER, "count": NUMBER}, sizes)
        assert profile["threads"][counter["mainThreadIndex"]]["pid"] == counter["pid"]
    assert len({thread["tid"] for thread in profile["threads"]}) == len(profile["threads"])
    for thread in profile["threads"]:
        check_fields(thread, THREAD)
        for name, columns in TABLES.items():
            check_table(thread[name], columns, sizes | {table: thread[table]["length"] for table in TABLES})
        assert all(prefix is None or prefix < stack for stack, prefix in enumerate(thread["stackTable"]["prefix"]))
        assert all(earlier < later for earlier, later in pairwise(thread["samples"]["time"]))
    return profile


def stacks(profile, index=0):
    """The weight of each of a thread's stacks."""
    thread = profile["threads"][index]
    weights = Counter()
    for stack, weight in zip(thread["samples"]["stack"], thread["samples"]["weight"], strict=True):
        names = []
        while stack is not None:
            function = thread["frameTable"]["func"][thread["stackTable"]["frame"][stack]]
            names.append(profile["shared"]["stringArray"][thread["funcTable"]["name"][function]])
            stack = thread["stackTable"]["prefix"][stack]
        weights[tuple(reversed(names))] += weight
    return weights


def test_threads_keep_their_stacks_and_regions_become_markers(tree):
    profile = load(compiler_run(tree.folder).export(tree, "firefox"))
    assert [(thread["name"], thread["isMainThread"]) for thread in profile["threads"]] == [
        ("app", True),
        ("packer", False),
    ]
    assert profile["threads"][0]["samples"]["weightType"] == "tracing-ms"
    assert stacks(profile) == {
        ("main", "parse", "scan"): 300,
        ("main", "parse", "malloc"): 100,
        ("main", "emit"): 200,
        ("main", "emit", "malloc"): 150,
    }
    assert stacks(profile, 1) == {("pack", "deflate"): 250}
    markers = profile["threads"][0]["markers"]
    names = [profile["shared"]["stringArray"][name] for name in markers["name"]]
    spans = set(zip(names, markers["startTime"], markers["endTime"], strict=True))
    assert spans == {("front", 0, 400), ("lexing", 0, 300)}


def test_a_heap_profile_is_in_bytes_with_a_memory_track(tree):
    profile = load(heap_run().export(tree, "firefox"))
    assert profile["threads"][0]["samples"]["weightType"] == "bytes"
    assert stacks(profile) == {("main", "grow"): 3 << 20, ("main", "churn"): 1 << 20}
    assert list(accumulate(profile["counters"][0]["samples"]["count"])) == [0, 1 << 20, 4 << 20, 2 << 20]


def test_waiting_is_idle_and_uses_no_cpu(tree):
    profile = load(wall_run().export(tree, "firefox"))
    [thread] = profile["threads"]
    assert stacks(profile)["main", "fetch", "[waiting]"] == 600
    assert profile["meta"]["categories"][thread["frameTable"]["category"][-1]]["name"] == "Idle"
    assert sum(thread["samples"]["threadCPUDelta"]) == 400 * MS


def test_the_base_of_a_comparison_is_one_more_thread(tree):
    base = compiler_run(tree.folder, parse=100).save(tree.folder / "base.profrtz")
    profile = load(compiler_run(tree.folder).export(tree, "firefox", "--diff", base))
    assert profile["threads"][-1]["name"] == "base"
    assert stacks(profile, -1)["main", "parse", "scan"] == 100


def test_the_heaviest_threads_and_the_base_are_visible(tree):
    crowd = Handmade()
    for number in range(20):
        crowd.run(["main"], 1 + number, thread=f"worker {number}")
    profile = load(crowd.export(tree, "firefox", "--diff", crowd.save(tree.folder / "base.profrtz")))
    visible = [profile["threads"][index]["name"] for index in profile["meta"]["initialVisibleThreads"]]
    assert visible == [*(f"worker {number}" for number in range(19, 4, -1)), "base"]


def test_hostile_names_stay_text(tree):
    profile = load(hostile_run().export(tree, "firefox"))
    found = {thread["name"]: list(stacks(profile, index)) for index, thread in enumerate(profile["threads"])}
    assert found == {name: [("main", name)] for name in HOSTILE_NAMES.values()}


def test_a_stack_100000_deep_is_whole(tree):
    [stack] = stacks(load(deep_run(100_000).export(tree, "firefox", "--full")))
    assert len(stack) == 100_000


def weights(nodes):
    """The total and self weight of each node of the profiler's call tree."""
    return {path: (node["totalSamples"], node["selfSamples"]) for path, node in nodes.items()}


def inlined(nodes):
    return {path[-1] for path, node in nodes.items() if node.get("inlineStatus") == "inlined"}


def test_the_profiler_shows_threads_inlined_frames_and_regions_and_opens_on_the_newer_run(tree):
    base = compiler_run(tree.folder, parse=600).save(tree.folder / "base.profrtz")
    with firefox_profiler(compiler_run(tree.folder).export(tree, "firefox", "--diff", base)) as profiler:
        threads = [(thread["name"], thread["selected"]) for thread in profiler.threads()]
        assert threads == [("app", True), ("packer", False), ("base", False)]
        nodes = profiler.call_tree()
        assert weights(nodes) == {
            ("main",): (750, 0),
            ("main", "parse"): (400, 0),
            ("main", "parse", "scan"): (300, 300),
            ("main", "parse", "malloc"): (100, 100),
            ("main", "emit"): (350, 200),
            ("main", "emit", "malloc"): (150, 150),
        }
        assert inlined(nodes) == {"scan"}
        assert nodes["main", "emit", "malloc"]["nameWithLibrary"] == "libc.so.6!malloc"
        assert profiler.markers() == {("front", 0, 400), ("lexing", 0, 300)}
        assert weights(profiler.call_tree("t-2"))["main", "parse", "scan"] == (600, 600)


def test_the_profiler_can_leave_out_waiting(tree):
    with firefox_profiler(wall_run().export(tree, "firefox")) as profiler:
        assert weights(profiler.call_tree())["main", "fetch"] == (800, 200)
        assert weights(profiler.call_tree(idle=False))["main", "fetch"] == (200, 200)


def test_the_profiler_draws_the_whole_heap_from_its_first_point_to_its_last(tree):
    with firefox_profiler(heap_run().export(tree, "firefox")) as profiler:
        assert weights(profiler.call_tree())["main", "grow"] == (3 << 20, 3 << 20)
        levels = [point["value"] for point in profiler.ask("counter", "info", "c-0")["overTime"]]
        assert list(dict.fromkeys(levels)) == [1 << 20, 4 << 20, 2 << 20]


def test_the_profiler_opens_on_the_thread_that_allocates_most_however_seldom(tree):
    profile = Handmade("alloc-bytes")
    profile.add(["main", "grow"], 1 << 30, thread="seldom")
    for _ in range(100):
        profile.add(["main", "churn"], 16, thread="often")
        profile.now += MS
    with firefox_profiler(profile.export(tree, "firefox")) as profiler:
        assert [thread["name"] for thread in profiler.threads() if thread["selected"]] == ["seldom"]


def test_the_profiler_reads_hostile_names_as_text(tree):
    with firefox_profiler(hostile_run().export(tree, "firefox")) as profiler:
        threads = profiler.threads()
        assert {thread["name"] for thread in threads} == set(HOSTILE_NAMES.values())
        every_thread = ",".join(thread["threadHandle"] for thread in threads)
        assert {path[-1] for path in profiler.call_tree(every_thread)} == {"main", *HOSTILE_NAMES.values()}


def reported_weights(report):
    """The total and the self weights of --format json, in the profiler's units, by tid and path."""
    scale = MS if report["unit"] == "nanoseconds" else 1
    paths = []
    for stack in report["stacks"]:
        name = report["functions"][report["frames"][stack["frame"]]["function"]]["name"]
        paths.append((name,) if stack["parent"] is None else (*paths[stack["parent"]], name))
    total, own = Counter(), Counter()
    for sample in report["samples"]:
        path = (report["threads"][sample["thread"]]["tid"], *paths[sample["stack"]])
        own[path] += sample["weight"] / scale
        total.update({path[:end]: sample["weight"] / scale for end in range(2, len(path) + 1)})
    return +total, +own


@pytest.fixture(scope="module")
def recorded(module_tree):
    program = module_tree.build("tests/programs/viewer/two_workers.c", "-lprofrt-heap")
    module_tree.profile(program, env={"PROFRT": "cpu,wall,heap", "PROFRT_HEAP_BYTES": 1})
    return module_tree


@pytest.mark.parametrize("metric", ["cpu", "wall", "alloc-bytes", "alloc-count", "live-bytes"])
def test_the_profiler_and_the_report_agree_on_a_recorded_program(recorded, metric):
    file = recorded.folder / f"{metric}.firefox.json"
    recorded.report("--metric", metric, *OWN_NAMES, "-o", file)
    report = json.loads(recorded.report("--metric", metric, *OWN_NAMES, "--format", "json").stdout)
    load(file)
    with firefox_profiler(file) as profiler:
        threads = profiler.threads()
        trees = [profiler.call_tree(thread["threadHandle"]) for thread in threads]
        [helper] = [index for index, thread in enumerate(threads) if thread["name"] == "helper"]
        assert {name for name, _, _ in profiler.markers(f"t-{helper}")} == {"job"}
    assert "step" in inlined(trees[helper])
    total, own = Counter(), Counter()
    for thread, nodes in zip(threads, trees, strict=True):
        # A thread that was sampled under two names has a second track, `TID.1`.
        tid = int(float(thread["tid"]))
        total.update({(tid, *path): node["totalSamples"] for path, node in nodes.items()})
        own.update({(tid, *path): node["selfSamples"] for path, node in nodes.items()})
    reported_total, reported_own = reported_weights(report)
    assert total == pytest.approx(reported_total)
    assert +own == pytest.approx(reported_own)
