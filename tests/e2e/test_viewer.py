"""The page of --format html, in real Chromium."""

import os
import random
import re
import time

import pytest
from handmade import (
    HOSTILE_NAMES,
    MS,
    NO_THREAD,
    ODD_NAME,
    Frame,
    Handmade,
    compiler_run,
    deep_run,
    heap_run,
    hostile_run,
    wall_run,
)
from hosts import report_json
from report_page import ROW_HEIGHT


@pytest.fixture
def compiler(page, tree):
    page.show(compiler_run(tree.folder))
    return page


def test_boxes_are_as_wide_as_their_share_and_coloured_by_origin(compiler):
    assert compiler.names(1, 0.74, 0.76) == ["main", "pack"]
    assert compiler.names(2, 0.39, 0.41, 0.76) == ["parse", "emit", "deflate"]
    assert compiler.hover(0.5, 2) == "emit Your code · app Total 350 ms 35.0% Self 200 ms 20.0%"
    assert "inlined" in compiler.hover(0.1, 3)
    assert [compiler.colour(0.2, 2), compiler.colour(0.9, 2), compiler.colour(0.35, 3)] == ["orange", "blue", "violet"]
    assert compiler.text("#legend") == "Your code 50.0% Library 25.0% Runtime 25.0%"
    assert "CPU time 1.00 s" in compiler.text("#summary")


def test_a_click_zooms_and_escape_zooms_out(compiler):
    compiler.call("mouse", "click", *compiler.box(0.2, 2))
    assert compiler.text("#zoom") == "Zoom: parse"
    assert compiler.names(3, 0.74, 0.76) == ["scan", "malloc"]
    compiler.press("Escape")
    assert not compiler.visible("#zoom")
    assert compiler.names(2, 0.9) == ["deflate"]


def test_the_wheel_with_control_zooms_about_the_pointer(compiler):
    compiler.hover(0.99, 1)
    compiler.call("keyboard", "down", "Control")
    compiler.call("mouse", "wheel", 0, -600)
    compiler.call("keyboard", "up", "Control")
    compiler.call("#zoom", "waitFor")
    assert compiler.names(1, 0.01) == ["pack"]


def test_bottom_up_merges_a_function_and_splits_it_by_caller(compiler):
    compiler.click("[value=bottom-up]")
    assert compiler.names(1, 0.29, 0.31, 0.56, 0.9) == ["scan", "malloc", "deflate", "emit"]
    assert compiler.hover(0.31, 2).endswith("Callee's self 150 ms 15.0%")
    assert compiler.hover(0.9, 1).endswith("Self 200 ms 20.0% Total 350 ms 35.0%")
    assert compiler.names(2, 0.44, 0.46) == ["emit", "parse"]


def test_search_counts_each_stack_once_and_fades_the_rest(compiler):
    assert compiler.search("MALLOC") == "No match"
    assert compiler.search("(") == "No match as text, and not a valid pattern: unterminated group"
    assert compiler.search("malloc|emit") == "45.0% (450 ms) in 2 functions"
    assert list(compiler.functions()) == ["malloc", "emit"]
    assert compiler.pixel("flame-canvas", 0.2, 39)[3] < 100 < compiler.pixel("flame-canvas", 0.6, 39)[3]
    compiler.press("Enter", "Enter")
    assert compiler.status().startswith("emit ")


def test_the_table_sorts_by_any_column_both_ways(compiler):
    assert list(compiler.functions().items())[0] == ("scan", ["300 ms 30.0%", "300 ms 30.0%"])
    compiler.click("#function-header >> text=Total")
    assert list(compiler.functions())[:3] == ["main", "parse", "emit"]
    compiler.click("#function-header >> text=Function")
    names = list(compiler.functions())
    assert names == ["deflate", "emit", "main", "malloc", "pack", "parse", "scan"]
    compiler.click("#function-header >> text=Function")
    assert list(compiler.functions()) == names[::-1]


def test_a_range_of_time_limits_every_view_and_keeps_the_zoom(compiler):
    compiler.call("mouse", "click", *compiler.box(0.5, 1))
    compiler.drag_range(0.6, 0.2)
    assert compiler.text("#filters") == "Range: 200 ms to 600 ms"
    assert compiler.functions()["emit"] == ["200 ms 50.0%", "200 ms 50.0%"]
    assert "deflate" not in compiler.functions()
    assert compiler.text("#zoom") == "Zoom: main"
    compiler.click("#magnify")
    compiler.drag_range(0.25, 0.5)
    assert list(compiler.functions()) == ["malloc", "main", "parse"]
    compiler.click("#filters button")
    assert compiler.functions()["deflate"][0] == "250 ms 25.0%"


def test_the_timeline_says_what_a_thread_was_doing(compiler):
    compiler.call("mouse", "move", *compiler.point("#track", 0.35, 10))
    assert compiler.text("#tooltip").endswith("ms 100.0% malloc, under parse 100.0% in region front")
    compiler.call("mouse", "move", *compiler.point("#track", 0.9, 10))
    assert compiler.text("#tooltip").endswith("No sample")


def test_time_of_no_known_thread_is_in_the_total_but_has_no_lane(page):
    profile = Handmade()
    profile.add([Frame("[unsampled]", "marker")], 100 * MS, thread=NO_THREAD)
    profile.run(["main"], 100)
    page.show(profile)
    assert page.status().startswith("all Total 200 ms")
    assert len(page.rows("#lane-labels button")) == 1
    page.drag_range(0.5, 1.1)
    assert page.functions() == {"main": ["50.0 ms 100.0%"] * 2}


def test_a_renamed_thread_has_one_lane(page):
    profile = Handmade()
    profile.tids.update(app=7, worker=7)
    profile.run(["start"], 1, thread="app")
    profile.run(["work"], 99, thread="worker")
    page.show(profile)
    assert page.rows("#lane-labels button") == [["worker 7", "100 ms"]]


def test_threads_past_the_limit_share_a_lane(page):
    profile = Handmade()
    for index in range(100):
        profile.run(["work"], 1, thread=f"worker {index}")
    page.show(profile)
    page.click("#lane-labels >> text=53 other threads")
    assert page.status().startswith("all Total 53.0 ms")


def test_a_selection_without_samples_says_so(compiler):
    compiler.click("#lane-labels >> text=packer")
    compiler.drag_range(0.1, 0.2)
    compiler.press("g", "ArrowDown", "Enter", "b", "f")
    assert compiler.visible("#flame-empty") and compiler.functions() == {}
    compiler.press("Escape", "Escape", "Escape")
    assert not compiler.visible("#flame-empty")


def test_threads_and_regions_filter(compiler):
    compiler.click("#lane-labels >> text=packer")
    assert list(compiler.functions()) == ["deflate", "pack"]
    compiler.click("#lane-labels >> text=packer")
    compiler.click("[value=regions]")
    assert compiler.rows("#region-rows .row") == [
        ["100 ms 10.0%", "400 ms 40.0%", "front"],
        ["300 ms 30.0%", "300 ms 30.0%", "lexing"],
        ["600 ms 60.0%", "600 ms 60.0%", "Outside any region"],
    ]
    compiler.click("#region-rows >> text=front")
    assert compiler.status().startswith("all Total 400 ms")
    compiler.click("#region-rows >> text=Outside")
    assert compiler.status().startswith("all Total 600 ms") and compiler.text("#filters") == "Outside any region"


def test_library_and_inlined_frames_can_be_charged_to_their_callers(compiler):
    compiler.click("[value=user]")
    assert {name: row[0] for name, row in compiler.functions().items() if row[0]} == {
        "emit": "350 ms 35.0%",
        "scan": "300 ms 30.0%",
        "pack": "250 ms 25.0%",
        "parse": "100 ms 10.0%",
    }
    compiler.click("[value=physical]")
    assert compiler.functions()["parse"][0] == "300 ms 30.0%"


def test_a_search_says_when_its_matches_are_hidden(compiler):
    compiler.click("#function-rows >> text=malloc")
    compiler.click("[value=user]")
    assert compiler.text("#source") == "This function is hidden by “Your code”."
    assert compiler.search("malloc") == "1 function, hidden by “Your code”"
    assert compiler.search("malloc|pack") == "25.0% (250 ms) in 1 function; 1 more hidden by “Your code”"
    compiler.click("#lane-labels >> text=packer")
    assert compiler.search("malloc") == "No match within the filters"


def test_a_range_is_labelled_exactly_and_can_be_typed(page):
    profile = Handmade()
    profile.run(["early"], 2000)
    profile.run(["late"], 2000)
    page.show(profile)
    for typed in ("1.033", "1,033e", "1033ms", " 1.033 S ", "1,0330", "-2.967s"):
        page.type_range("start", typed)
        assert page.visible("#range-problem") == typed.endswith("e")
        page.type_range("end", "3.104")
        assert page.text("#filters") == "Range: 1.033 s to 3.104 s"
    assert page.functions() == {"late": ["1.10 s 53.3%"] * 2, "early": ["967 ms 46.7%"] * 2}
    page.type_range("end", "0.5")
    assert page.text("#range-problem") == "The range must end after it starts, and lie between 0 ms and 4 s."
    page.type_range("start", "3.5")
    assert page.text("#filters") == "Range: 3.5 s to 4 s"
    page.type_range("start", "")
    assert page.text("#filters") == ""


def test_source_lines_show_their_text_and_cost(compiler):
    compiler.click("#function-rows >> text=parse")
    assert compiler.rows("#source .line")[1:4] == [
        ["", "", "1", "void parse(char* text) {"],
        ["", "30.0%", "2", "  scan(text);  // if (a < b && c) </script>"],
        ["", "10.0%", "3", "  malloc(16);"],
    ]
    assert "changed" not in compiler.text("#source .heading")
    assert "far_from_any_sample" not in compiler.call("page", "content")
    compiler.click("#function-rows >> text=emit")
    assert "debug information" in compiler.text("#source")


def test_a_source_file_edited_after_the_run_is_marked(page, tree):
    profile = compiler_run(tree.folder)
    os.utime(tree.folder / "parse.c", (time.time() + 3600,) * 2)
    page.show(profile)
    page.click("#function-rows >> text=parse")
    assert "changed since the run" in page.text("#source .heading")


def test_callers_are_listed_and_focus_merges_their_calls(compiler):
    compiler.click("#function-rows >> text=malloc")
    compiler.click("[value=calls]")
    assert compiler.rows("#callers .row") == [["150 ms 15.0%", "emit"], ["100 ms 10.0%", "parse"]]
    compiler.click("#focus")
    assert compiler.functions() == {"malloc": ["250 ms 100.0%", "250 ms 100.0%"]}
    for frames in ("all", "user"):
        compiler.click(f"[name=frames][value={frames}]")
        assert compiler.rows("#callers .row") == [["150 ms 60.0%", "emit"], ["100 ms 40.0%", "parse"]]


def test_everything_works_from_the_keyboard(compiler):
    compiler.press("ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight")
    assert compiler.status().startswith("deflate Total 250 ms")
    compiler.press("ArrowLeft", "Enter")
    assert compiler.text("#zoom") == "Zoom: emit"
    compiler.press("Backspace")
    assert compiler.text("#zoom") == "Zoom: main"
    compiler.press("Escape", "t", "ArrowRight", "Shift+ArrowRight", "ArrowRight")
    assert compiler.text("#filters") == "Range: 50 ms to 150 ms"
    compiler.press("Escape", "/", "b", "Backspace", "s", "c")
    assert compiler.text("#matched").startswith("30.0%")
    compiler.press("Escape", "b", "l", "Home", "ArrowDown")
    assert compiler.call("[value=bottom-up]", "isChecked")
    assert compiler.status().startswith("malloc Self 250 ms")
    compiler.press("g", "+")
    assert compiler.text("#zoom") == "Zoom"
    compiler.press("-", "r", "Enter")
    assert not compiler.visible("#zoom") and compiler.text("#filters") == "Region: front"
    compiler.press("y")
    assert "--region front" in compiler.text("#command-line")
    compiler.press("Escape", "?")
    assert compiler.visible("#help")
    compiler.press("Escape")
    assert not compiler.visible("#help")


def test_the_theme_follows_the_system_until_it_is_switched(page, tree):
    page.show(compiler_run(tree.folder), colorScheme="dark")

    def brightness():
        background = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
        return int(background), sum(page.pixel("flame-canvas", 0.2, 39)[:3]) / 3

    assert max(brightness()) < 128
    page.press("d")
    assert min(brightness()) > 128


def test_a_comparison_colours_real_changes_and_marks_noise(page, tree):
    base = compiler_run(tree.folder, parse=100)
    base.run(["main", "emit"], 10)
    base.run(["main", "verify"], 190)
    base.run(["pack"], 250, thread="packer")
    page.show(compiler_run(tree.folder), "--diff", base.save(tree.folder / "base.profrtz"))
    assert [page.colour(0.2, 2), page.colour(0.6, 2), page.colour(0.9, 1)] == ["red", "grey", "blue"]
    changes = {name: row[0] for name, row in page.functions().items()}
    assert list(changes.items())[:4] == [
        ("pack", "−250 ms"),
        ("scan", "+200 ms"),
        ("verify gone", "−190 ms"),
        ("emit", "~ −10.0 ms"),
    ]
    assert page.functions()["scan"] == ["+200 ms", "100 ms", "300 ms", "+200 ms"]
    page.click("#function-rows >> text=verify")
    assert page.text("#source").startswith("This function is gone: its total was 190 ms before.")
    page.press("c")
    assert page.rows("#callers .row") == [["190 ms 15.2%", "main"]]
    page.click("[value=base]")
    assert page.names(2, 0.55) == ["verify"]
    assert page.hover(0.55, 2).endswith("Before 190 ms 15.2% Change −190 ms gone")
    base.export(tree, "html", "--diff", compiler_run(tree.folder).save(tree.folder / "base.profrtz"))
    page.open(tree.folder / "out.html")
    assert "verify new" in page.functions()


def test_a_heap_profile_has_bytes_counts_and_the_heap_over_time(page):
    page.show(heap_run())
    assert page.functions()["grow"][0] == "3.00 MiB 75.0%"
    assert page.text("#lane-labels > div") == "Live heap peak 4.00 MiB"
    filled = [[page.pixel("lanes", across, y)[3] > 0 for y in (4, 28, 40)] for across in (0.1, 0.5, 0.9)]
    assert filled == [[False, False, True], [True, True, True], [False, True, True]]
    page.show(heap_run(), "--metric", "alloc-count")
    assert [row[0] for row in page.functions().values()] == ["1.02 k 99.7%", "3 0.3%", ""]


def test_a_wall_clock_profile_tells_running_from_waiting(page):
    page.show(wall_run())
    assert page.hover(0.5, 2).endswith("Total running 200 ms 20.0% Total waiting 600 ms 60.0%")
    assert [page.functions()[name][2] for name in ("fetch", "main")] == ["600 ms 60.0%", ""]
    assert page.pixel("flame-canvas", 0.1, 39) == page.pixel("flame-canvas", 0.19, 39)
    assert page.pixel("flame-canvas", 0.1, 39) != page.pixel("flame-canvas", 0.21, 39)
    page.click("[value=running]")
    assert page.functions()["fetch"][0] == "200 ms 50.0%"
    page.click("[value=waiting]")
    page.drag_range(0.3, 0.7)
    assert page.functions()["fetch"][0] == "300 ms 100.0%"
    page.press("Escape", "Escape")
    assert page.call("[name=activity][value=all]", "isChecked") and page.status().startswith("all Total 1.00 s")


def test_a_region_covers_its_share_of_a_lane_and_the_tooltip_gives_shares(page):
    profile = Handmade("wall")
    for _ in range(2000):
        profile.run(["main", "handle"], 3, region=["request"])
        profile.now += 4 * MS
        profile.add(["main", "poll"], 5 * MS, waiting=True)
        profile.now += MS
    page.show(profile)
    opacity = page.evaluate(
        "lanes.getContext('2d').getImageData(0, 21, lanes.width, 15).data.reduce((sum, byte, at) =>"
        " at % 4 == 3 ? sum + byte / 255 : sum, 0) / lanes.width / 15"
    )
    assert opacity == pytest.approx(3 / 8, abs=0.02)
    page.call("mouse", "move", *page.point("#track", 0.5, 10))
    shares = {words: float(share) for share, words in re.findall(r"([\d.]+)% (\D*[a-z])", page.text("#tooltip"))}
    expected = {"waiting in poll, under main": 62.5, "handle, under main": 37.5, "in region request": 37.5}
    assert shares == pytest.approx(expected, abs=3)


def test_hostile_names_stay_text(page):
    page.show(hostile_run())
    names = sorted(HOSTILE_NAMES.values())
    assert sorted(page.functions().keys() - {"main"}) == names
    assert sorted(page.call("#warning-list li", "allTextContents")) == names
    page.click("[value=regions]")
    assert sorted(row[2] for row in page.rows("#region-rows .row")) == names
    assert sorted(row[0].rsplit(" ", 1)[0] for row in page.rows("#lane-labels button")) == names
    assert page.evaluate("document.title") == " ".join(HOSTILE_NAMES.values()) + " · profrt"
    shown = []
    for index in range(len(names)):
        page.call("mouse", "click", *page.box(0.5, 0))
        page.hover((index + 0.5) / len(names), 2)
        shown.append(page.text("#tooltip strong"))
        page.call("mouse", "click", *page.box((index + 0.5) / len(names), 2))
        assert page.text("#source .heading").endswith(f"not found: /missing/{shown[-1]}")
    assert sorted(shown) == names
    assert page.evaluate("[document.scripts.length, document.images.length]") == [3, 0]


def test_a_narrow_box_keeps_the_telling_end_of_its_name(page):
    shortened = {
        "<a_very_long_crate_name::with_a_module::and_another::Shape as core::cmp::PartialEq>::eq": "Shape::eq",
        "Std.DHashMap.Internal.AssocList.getD [at Work.aPhaseWithAVeryLongName #0]": "AssocList.getD",
        "a_very_long_namespace_for_all::detail::an_even_longer_class_name_than_that::run": "run",
    }
    profile = Handmade()
    profile.run(["rest"], 70)
    for name in shortened:
        profile.run([name], 10)
    page.show(profile)
    page.evaluate("labels = []; CanvasRenderingContext2D.prototype.fillText = (text) => labels.push(text); 0")
    page.hover(0.1, 1)
    assert set(shortened.values()) <= set(page.evaluate("labels"))


def test_a_recursive_function_counts_once(page):
    profile = Handmade()
    profile.run(["main", "even", "odd", "even", "odd", "even"], 30)
    profile.run(["main"], 10)
    page.show(profile, "--full")
    assert page.functions()["odd"] == ["", "30.0 ms 75.0%"]
    page.click("#function-rows >> text=even")
    page.press("c")
    assert page.rows("#callees .row") == [["30.0 ms 75.0%", "odd"]]


def test_what_a_filter_left_out_is_not_in_the_page(page, tree):
    page.show(compiler_run(tree.folder), "--focus", "emit")
    assert list(page.functions()) == ["emit", "malloc"]
    assert "deflate" not in page.call("page", "content")


def test_a_stack_100000_deep_can_be_read_to_its_end_both_ways(page):
    page.show(deep_run(100_000), "--full")
    page.press("End")
    assert page.status().startswith("bottom ") and page.status().endswith("Depth 100000")
    page.press("Enter", "b", "End")
    assert page.status().startswith("main ") and page.status().endswith("Depth 100000")
    # One of these may fall between two rows.
    assert "orange" in (page.colour(0.5, 5), page.colour(0.5, 5.5))


def test_many_callees_of_a_deep_stack_are_laid_out_as_the_reader_scrolls(page):
    profile = Handmade()
    deep = profile.stack(["main", *["recurse"] * 100_000])
    for leaf in range(200):
        profile.add(profile.stack([f"leaf_{leaf}"], deep), MS)
    page.show(profile, "--full")
    page.press("b")
    first = page.evaluate("flame.scrollHeight")
    assert first < 10_000 * ROW_HEIGHT
    page.press("End")
    assert page.evaluate("flame.scrollHeight") > first


def test_100000_distinct_stacks_are_all_there_but_only_the_visible_rows_exist(page):
    profile = Handmade()
    choose = random.Random(1)
    for outer in range(100):
        caller = profile.stack(["main", f"outer_{outer}"])
        for inner in choose.sample(range(20_000), 1000):
            profile.add(profile.stack([f"inner_{inner}"], caller), MS)
            profile.now += MS
    page.show(profile)
    assert page.status().startswith("all Total 100 s")
    assert len(page.functions()) < 20
    assert page.search("^outer_7") == "11.0% (11.0 s) in 11 functions"
    page.press("Escape", "ArrowDown", "ArrowDown", "ArrowDown")
    assert page.status().startswith("inner_") and page.visible("#zoom")
    page.drag_range(0.25, 0.75)
    assert page.search("^outer_7") == "10.0% (5.00 s) in 5 functions"


def test_a_recorded_program_shows_its_lines_and_its_odd_names(page, tree):
    tree.profile(tree.build("tests/programs/viewer/odd_names.c"))
    tree.report("-o", "page.html")
    page.open(tree.folder / "page.html")
    page.click("#function-rows >> text=spin")
    assert "sink += i" in page.text("#source .hottest")
    assert ODD_NAME in page.functions()
    assert ODD_NAME in page.text("#lane-labels")
    page.click("[value=regions]")
    assert page.rows("#region-rows .row")[0][2] == ODD_NAME


def test_one_page_has_every_metric_of_a_run_and_groups_by_label(page, tree):
    program = tree.build("tests/programs/viewer/tenants.c", "-lprofrt-heap")
    tree.profile(program, env={"PROFRT": "cpu,wall,heap", "PROFRT_HEAP_BYTES": "1"})
    tree.report("-o", "page.html")
    page.open(tree.folder / "page.html")
    metrics = page.evaluate("[...metric.options].map((option) => option.value)")
    assert metrics == ["cpu", "wall", "alloc-bytes", "alloc-count", "live-bytes", "peak-bytes", "growth-bytes"]
    assert page.text("#metric :checked") == "CPU time"
    assert [row[-2] for row in page.rows("#function-rows .row")].count("serve") == 1
    page.press("m", "m")
    assert page.functions()["allocate"][0] == "6.00 MiB 100.0%" and "serve" not in page.functions()
    page.press("k")
    assert page.rows("#label-rows .row") == [["3.00 MiB 50.0%", f"tenant={name}"] for name in ("first", "second")]
    page.press("Tab", "Enter", "l")
    assert page.text("#filters") == "tenant=second" and page.functions()["allocate"][0] == "3.00 MiB 100.0%"
    page.call("#metric", "selectOption", "alloc-count")
    assert page.functions()["allocate"][0] == "1 100.0%"
    tree.report("-o", "page.html", "--metric", "live-bytes")
    page.open(tree.folder / "page.html")
    assert page.call("#metric", "inputValue") == "live-bytes"


def test_a_finding_comes_first_and_leads_to_its_stacks_and_its_line(page, tree):
    tree.profile(tree.build("tests/programs/viewer/copier.cpp"))
    [finding] = report_json(tree)["findings"]
    tree.report("-o", "page.html")
    page.open(tree.folder / "page.html")
    assert page.text("#findings").endswith(f"{finding['text']} copier.cpp:{finding['line']}")
    assert page.point("#findings", 0, 0)[1] < page.point("#timeline", 0, 0)[1]
    page.press("w", "Enter")
    assert finding["remedy"] in page.text("#findings")
    assert page.status().startswith(finding["function"]) and "Evidence" in page.status()
    assert "copy = words" in page.text("#source .blamed")
    page.click("#function-rows >> text=count_slowly")
    page.press("g", "Enter")
    assert page.pixel("flame-canvas", 0.5, 21)[3] > 100 > page.pixel("flame-canvas", 0.5, 39)[3]
    page.press("Escape", "Escape")
    assert finding["remedy"] not in page.text("#findings")
