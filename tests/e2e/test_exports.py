"""Exports, read by Google's pprof, by speedscope, and by an XML parser and Chromium."""

import json
import re
from xml.etree import ElementTree

import pytest
from browser import launch, node_package
from handmade import HOSTILE_NAMES, ODD_NAME, compiler_run, deep_run, heap_run, hostile_run, wall_run
from support import need

SVG = "{http://www.w3.org/2000/svg}"
SHOWN_NAMES = set(HOSTILE_NAMES.values())
# The rows with a title are speedscope's menu of threads.
FUNCTION_ROWS = "tr:not([title]):has(td)"


@pytest.fixture(scope="module")
def browser():
    with launch() as browser:
        yield browser


def pprof(tree, file, *options):
    result = tree.run(need("go"), "tool", "pprof", *options, file, env={"HOME": tree.folder, "GOTOOLCHAIN": "local"})
    assert result.stderr == ""
    return result.stdout


def pprof_top(tree, file, *options):
    """Self and total for each function."""
    lines = pprof(tree, file, "-top", "-nodefraction=0", *options).split("cum%\n")[1].splitlines()
    return {name: (flat, total) for flat, _, _, total, _, name in (line.split(None, 5) for line in lines)}


def test_pprof_reads_weights_inlined_frames_and_lines(tree):
    file = compiler_run(tree.folder).export(tree, "pprof")
    assert pprof_top(tree, file) == {
        "main": ("0", "750ms"),
        "parse": ("0", "400ms"),
        "scan (inline)": ("300ms", "300ms"),
        "malloc": ("250ms", "250ms"),
        "emit": ("200ms", "350ms"),
        "pack": ("0", "250ms"),
        "deflate": ("250ms", "250ms"),
    }
    assert pprof(tree, file, "-top").startswith("File: app\n")
    assert re.search(r"100ms +3: +malloc\(16\);", pprof(tree, file, "-list=parse"))


def test_pprof_filters_by_thread_and_region(tree):
    file = compiler_run(tree.folder).export(tree, "pprof")
    assert pprof_top(tree, file, "-tagfocus=thread=packer").keys() == {"pack", "deflate"}
    assert pprof_top(tree, file, "-tagfocus=region=lexing")["main"] == ("0", "300ms")


def test_pprof_reads_heap_and_wall_clock_profiles(tree):
    assert pprof_top(tree, heap_run().export(tree, "pprof"), "-alloc_space")["grow"] == ("3MB", "3MB")
    counts = heap_run().export(tree, "pprof", "--metric", "alloc-count")
    assert pprof_top(tree, counts, "-alloc_objects")["churn"] == ("1024", "1024")
    assert pprof_top(tree, wall_run().export(tree, "pprof"))["[waiting]"] == ("600ms", "600ms")


def test_pprof_shows_a_comparison_as_differences(tree):
    base = compiler_run(tree.folder, parse=450).save(tree.folder / "base.profrtz")
    top = pprof_top(tree, compiler_run(tree.folder).export(tree, "pprof", "--diff", base))
    assert top["scan (inline)"] == ("-150ms", "-150ms")
    assert "deflate" not in top


def test_pprof_reads_hostile_names_as_text(tree):
    file = hostile_run().export(tree, "pprof")
    assert pprof_top(tree, file).keys() == SHOWN_NAMES | {"main"}
    tags = pprof(tree, file, "-tags")
    assert all(tags.count(f": {name}\n") == 2 for name in SHOWN_NAMES)


def speedscope_table(browser, file):
    """Total and self for each function of the first thread, from speedscope's own "Sandwich" view."""
    browser.open(node_package("speedscope") / "dist/release/index.html")
    browser.call("#file", "setInputFiles", str(file))
    browser.call("text=Left Heavy", "waitFor")
    browser.click("text=Sandwich")
    browser.call(f"{FUNCTION_ROWS} >> nth=0", "waitFor")
    return {name: (total.split()[0], own.split()[0]) for total, own, name in browser.rows(FUNCTION_ROWS)}


def next_speedscope_thread(browser):
    """Moves on to the next thread, and gives its functions. speedscope draws them some time after the key."""
    table = f"[...document.querySelectorAll({json.dumps(FUNCTION_ROWS)})].map((row) => row.textContent).join()"
    before = browser.evaluate(table)
    browser.press("n")
    browser.call("page", "waitForFunction", f"!['', {json.dumps(before)}].includes({table})")
    return [row[2] for row in browser.rows(FUNCTION_ROWS)]


def test_speedscope_reads_each_thread(tree, browser):
    assert speedscope_table(browser, compiler_run(tree.folder).export(tree, "speedscope")) == {
        "main": ("750.00ms", "0.00ns"),
        "parse": ("400.00ms", "0.00ns"),
        "scan": ("300.00ms", "300.00ms"),
        "malloc": ("250.00ms", "250.00ms"),
        "emit": ("350.00ms", "200.00ms"),
    }
    assert next_speedscope_thread(browser) == ["deflate", "pack"]


def test_speedscope_reads_bytes_and_counts(tree, browser):
    assert speedscope_table(browser, heap_run().export(tree, "speedscope"))["grow"] == ("3.00", "3.00")
    counts = heap_run().export(tree, "speedscope", "--metric", "alloc-count")
    assert speedscope_table(browser, counts)["churn"] == ("1,024", "1,024")


def test_speedscope_reads_hostile_names_as_text(tree, browser):
    file = hostile_run().export(tree, "speedscope")
    assert {frame["name"] for frame in json.loads(file.read_bytes())["shared"]["frames"]} == SHOWN_NAMES | {"main"}
    names = set(speedscope_table(browser, file))
    for _ in range(len(SHOWN_NAMES) - 1):
        names.update(next_speedscope_thread(browser))
    assert names == SHOWN_NAMES | {"main"}


def svg_boxes(file):
    """The rectangle's attributes by the box's title."""
    groups = ElementTree.parse(file).iter(f"{SVG}g")
    return {group.find(f"{SVG}title").text: group.find(f"{SVG}rect").attrib for group in groups}


def test_svg_boxes_lie_under_their_callers_with_their_share_of_the_width(tree):
    boxes = svg_boxes(compiler_run(tree.folder).export(tree, "svg"))
    top = float(boxes["main (750 ms, 75.0%)"]["y"])
    places = {
        title: (round((float(box["x"]) - 10) / 11.8), round(float(box["width"]) / 11.8), (float(box["y"]) - top) / 17)
        for title, box in boxes.items()
    }
    assert places == {
        "main (750 ms, 75.0%)": (0, 75, 0),
        "parse (400 ms, 40.0%)": (0, 40, 1),
        "scan (300 ms, 30.0%)": (0, 30, 2),
        "malloc (100 ms, 10.0%)": (30, 10, 2),
        "emit (350 ms, 35.0%)": (40, 35, 1),
        "malloc (150 ms, 15.0%)": (40, 15, 2),
        "pack (250 ms, 25.0%)": (75, 25, 0),
        "deflate (250 ms, 25.0%)": (75, 25, 1),
    }
    assert len({box["fill"] for box in boxes.values()}) == 3


def test_svg_colours_a_comparison_by_change(tree):
    base = compiler_run(tree.folder, parse=100).save(tree.folder / "base.profrtz")
    file = compiler_run(tree.folder).export(tree, "svg", "--diff", base)
    boxes = svg_boxes(file)
    grew, _, noise = (key.get("fill") for key in ElementTree.parse(file).iter(f"{SVG}circle"))
    assert boxes["scan (300 ms, 30.0%, base 100 ms)"]["fill"] == grew
    assert boxes["emit (350 ms, 35.0%, base 350 ms)"]["fill"] == noise


def test_svg_keeps_hostile_names_as_text(tree, browser):
    file = hostile_run().export(tree, "svg")
    assert {title.rsplit(" (", 1)[0] for title in svg_boxes(file)} == SHOWN_NAMES | {"main"}
    browser.open(file)
    tags = browser.evaluate("[...document.querySelectorAll('*')].map((element) => element.tagName)")
    assert set(tags) == {"svg", "g", "title", "rect", "text", "circle"}
    assert browser.incidents() == []


def test_a_stack_100000_deep_is_exported_whole_or_said_to_be_cut(tree):
    profile = deep_run(100_000)
    assert "Only 1000 rows are drawn" in profile.export(tree, "svg", "--full").read_text()
    [thread] = json.loads(profile.export(tree, "speedscope", "--full").read_bytes())["profiles"]
    assert [len(stack) for stack in thread["samples"]] == [100_000]
    assert pprof(tree, profile.export(tree, "pprof", "--full"), "-traces").count("level_") == 99_998


def test_a_recorded_program_has_the_same_total_and_odd_name_in_every_export(tree, browser):
    tree.profile(tree.build("tests/programs/viewer/odd_names.c"))
    for format in ["pprof", "speedscope", "firefox", "svg"]:
        tree.report("--format", format, "-o", format, "--focus", "script")
    microseconds = pytest.approx(tree.folded("--focus", "script").total, abs=50)

    assert float(pprof_top(tree, "pprof", "-unit=us")[ODD_NAME][1].removesuffix("us")) == microseconds
    assert ODD_NAME in speedscope_table(browser, tree.folder / "speedscope")
    speedscope = json.loads((tree.folder / "speedscope").read_bytes())
    assert sum(sum(thread["weights"]) for thread in speedscope["profiles"]) / 1000 == microseconds
    firefox = json.loads((tree.folder / "firefox").read_bytes())
    assert ODD_NAME in firefox["shared"]["stringArray"]
    assert sum(sum(thread["samples"]["weight"]) for thread in firefox["threads"]) * 1000 == microseconds
    assert any(title.startswith(ODD_NAME) and title.endswith("100.0%)") for title in svg_boxes(tree.folder / "svg"))
