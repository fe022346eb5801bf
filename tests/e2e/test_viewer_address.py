"""The page's address holds its view, and its copied command gives its figures."""

import json
import os
import random
import re

import pytest
from handmade import HOSTILE_NAMES, MS, NO_THREAD, Frame, Handmade, compiler_run

TALL = {"viewport": {"width": 1280, "height": 2400}, "reducedMotion": "reduce"}
SCALES = {"ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9, "B": 1, "KiB": 2**10, "MiB": 2**20, "": 1, "k": 1e3}
SEEDS = range(int(os.environ.get("VIEWER_SEEDS", 1)))

# All that a reader sees, with the canvases' pixels.
VIEW = """({
  text: view.innerText,
  fields: [...document.querySelectorAll("input, select")].map((field) => field.checked || field.value),
  marks: [...document.querySelectorAll("[aria-pressed=true], [aria-selected=true]")]
    .filter((each) => each.checkVisibility()).map((each) => each.textContent),
  range: range.hidden || range.style.cssText,
  pictures: [...document.querySelectorAll("canvas")].map((canvas) =>
    canvas.getContext("2d").getImageData(0, 0, canvas.width, Math.min(canvas.height, 300)).data
      .reduce((hash, byte) => (Math.imul(hash, 31) + byte) | 0, 0)),
})"""


def view(page):
    page.call("mouse", "move", 0, 0)
    return page.evaluate(VIEW)


def test_a_new_tab_and_a_reload_show_the_same_view(page, tree):
    page.show(compiler_run(tree.folder))
    page.call("mouse", "click", *page.box(0.2, 2))
    page.search("scan")
    page.drag_range(0.1, 0.6)
    page.click("#lane-labels >> text=app")
    before = view(page)
    assert "Zoom: parse" in before["text"] and "Thread: app" in before["text"]
    page.call("page", "reload")
    assert view(page) == before
    page.open(tree.folder / "out.html", page.address())
    assert view(page) == before


def test_back_and_forward_undo_and_redo_one_action_each(page, tree):
    page.show(compiler_run(tree.folder), reducedMotion="reduce")
    actions = [
        lambda: page.click("[value=user]"),
        lambda: page.click("[value=calls]"),
        lambda: page.press("/", "e", "m", "i"),
        lambda: page.drag_range(0.2, 0.7),
        lambda: page.call("mouse", "click", *page.box(0.2, 2)),
    ]
    views = [view(page)]
    for act in actions:
        act()
        views.append(view(page))
    for earlier in reversed(views[:-1]):
        page.call("page", "goBack")
        assert view(page) == earlier
    for later in views[1:]:
        page.call("page", "goForward")
        assert view(page) == later


def test_coming_back_from_another_page_restores_the_figures_with_the_controls(page, tree):
    page.show(compiler_run(tree.folder))
    page.press("u", "c", "/", "e")
    before = view(page)
    page.call("page", "goto", "about:blank")
    page.call("page", "goBack")
    assert view(page) == before


def test_a_held_key_loses_no_change_to_the_browser_s_limit_on_addresses(page, tree):
    page.show(compiler_run(tree.folder))
    page.evaluate(
        "for (let i = 0; i < 301; i++) flame.dispatchEvent(new KeyboardEvent('keydown', {key: 'b', bubbles: true}))"
    )
    assert page.address() == "#direction=bottom-up"


def test_a_damaged_address_is_ignored_where_it_makes_no_sense(page, tree):
    page.show(compiler_run(tree.folder))
    start = view(page)
    names = "metric range window threads outside labels activity frames direction side finding table sort detail"
    for value in ("", "%", "9-1", "1e999_x", "[1]", "__proto__", "99.zz"):
        fields = [name for name in f"{names} selected pan zoom cursor".split() if (name, value) != ("threads", "9-1")]
        page.evaluate(f"location.hash = {json.dumps('&'.join(f'{name}={value}' for name in fields))}")
        assert view(page) == start


def test_the_command_goes_to_the_clipboard(page, tree):
    page.show(compiler_run(tree.folder), "--hide", "scan", permissions=["clipboard-read", "clipboard-write"])
    page.drag_range(0.25, 0.5)
    page.press("u")
    page.click("#copy")
    page.call("#copied >> text=Copied.", "waitFor")
    options = "--metric cpu --hide scan --from 0.25s --to 0.5s --just-my-code"
    assert page.evaluate("navigator.clipboard.readText()") == f"profrt-report {tree.folder}/handmade.profrtz {options}"


def tangled_run(choose, metric):
    """Random stacks of every kind of frame, with recursion and awkward names."""
    names = ["main", "parse", "emit", "-dash", "[a,b]", *list(HOSTILE_NAMES)[1:5]]
    frames = [Frame(name, inlined=inlined) for name in names for inlined in (False, True)]
    frames += [Frame(name, "library", inlined=inlined) for name in ("inflate", "crc") for inlined in (False, True)] * 3
    frames += [Frame("malloc", "runtime"), Frame("memcpy", "runtime")] * 3
    roots = [["main"], ["main"], [Frame("pool", "library")], [Frame("[incomplete: no unwind info]", "marker")]]
    stacks = [choose.choice(roots) + choose.choices(frames, k=choose.randint(0, 5)) for _ in range(40)]
    regions = [(), ("load",), ("load", "it's"), ("save",), ("save", "it's", "load")]
    profile = Handmade(metric)
    for _ in range(150):
        place = {"thread": choose.choice(["app", "app", "worker 1", "100"]), "region": choose.choice(regions)}
        if metric == "wall" and choose.random() < 0.3:
            length = choose.randint(1, 30)
            profile.now += (length - 1) * MS
            profile.add(choose.choice(stacks), length * MS, waiting=True, **place)
            profile.now += MS
        else:
            profile.run(choose.choice(stacks), choose.randint(1, 9), **place)
    profile.add([Frame("[unsampled]", "marker")], 5 * MS, thread=NO_THREAD)
    profile.now += MS
    return profile


def act_at_random(page, choose):
    def click_one(selector):
        if count := page.call(f"{selector} >> visible=true", "count"):
            modifiers = ["Shift"] * (selector == "#lane-labels button" and choose.random() < 0.5)
            page.click(f"{selector} >> visible=true >> nth={choose.randrange(count)}", modifiers=modifiers)

    def choose_context():
        click_one("#regions-tab input, #labels-tab input")
        click_one("#region-rows button, #label-rows button")

    def focus():
        page.press("l")
        click_one("#function-rows .row")
        page.press("f")

    def drag():
        if page.visible("#track"):
            page.drag_range(choose.uniform(-0.1, 0.5) % 1, choose.uniform(0.5, 1.1))

    actions = [choose_context, choose_context, focus, drag, drag]
    actions += [lambda: click_one("nav input[type=radio]")] * 3
    actions += [
        lambda: click_one("#lane-labels button"),
        lambda: click_one("#filters button, #magnify, #findings button"),
        lambda: click_one("#function-header button"),
        lambda: page.call("mouse", "click", *page.box(choose.random() / 2, choose.randint(1, 2))),
        lambda: page.search(choose.choice(["a", "mal|par", "("])),
        lambda: page.press("g", choose.choice(["Escape", "ArrowDown", "c", "+"])),
        lambda: page.press("g", *"m" * choose.randint(1, 3)),
    ]
    choose.choice(actions)()


def amount(text):
    number, unit = re.match(r"([\d.]*) ?([^\s\d]*)", text).groups()
    return float(number or 0) * SCALES[unit]


def assert_command_agrees(page, tree, slack):
    """The table has three digits, and the search only filters it."""
    line = page.command().removesuffix(" --by region")
    page.search("")
    page.press("Escape", "l")
    is_compared = page.visible("#sides")
    columns = slice(1, 3) if is_compared else slice(0, 2)
    shown = {
        re.sub(" (new|gone)$", "", name): [amount(cell) for cell in row[columns]]
        for name, row in page.functions().items()
    }
    result = tree.run("sh", "-c", f"{line} --format json", status=None if not shown else 0)
    functions = json.loads(result.stdout)["functions"] if result.returncode == 0 else []
    reported = {
        each["name"]: [each["base"]["self"], each["self"]] if is_compared else [each["self"], each["total"]]
        for each in functions
    }
    for name in shown.keys() | reported.keys() - {"[waiting]", "[ready to run]"}:
        expected = pytest.approx(reported.get(name, [0, 0]), rel=0.006, abs=slack if "--metric wall" in line else 0)
        assert shown.get(name, [0, 0]) == expected, f"{name}: {line}"


def explore(page, tree, choose, path, rounds, slack=0):
    page.open(path, **TALL)
    for _ in range(rounds):
        for _ in range(4):
            act_at_random(page, choose)
        seen, address = view(page), page.address()
        page.open(path, address, **TALL)
        assert view(page) == seen, address
        assert_command_agrees(page, tree, slack)
        if not page.functions():
            page.evaluate("location.hash = ''")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("metric", "options"),
    [
        ("cpu", []),
        ("wall", []),
        ("wall", ["--region", "load", "--region", "save", "--from", "0.1", "--to", "0.9", "--root", "main"]),
        ("cpu", ["--diff", "base.profrtz", "--from", "-0.5s"]),
    ],
)
def test_after_random_actions_the_address_restores_the_view_and_the_command_agrees(page, tree, metric, options, seed):
    choose = random.Random(f"{seed} {metric} {options}")
    tangled_run(choose, metric).save(tree.folder / "base.profrtz")
    explore(page, tree, choose, tangled_run(choose, metric).export(tree, "html", *options), 4)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("keep", ["", "1h"])
def test_they_do_in_a_recorded_run_with_labels_and_every_metric(page, tree, keep, seed):
    program = tree.build("tests/programs/viewer/mixed.c", "-lprofrt-heap")
    tree.profile(program, env={"PROFRT": "cpu,wall,heap", "PROFRT_HEAP_BYTES": 1, "PROFRT_KEEP": keep})
    choose = random.Random(f"{seed} {keep}")
    tree.report("-o", "page.html", "--debug-dir", tree.folder, "--metric", choose.choice(["wall", "live-bytes"]))
    # The page has the sum of the waits that ended in one slice, so it splits them at a range's ends a little otherwise.
    explore(page, tree, choose, tree.folder / "page.html", 5, slack=6 * MS)
