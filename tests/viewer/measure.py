"""Prints how quickly the page answers on large profiles: PYTHONPATH=tests/e2e python3 tests/viewer/measure.py PREFIX"""

import random
import statistics
import sys
import tempfile
from pathlib import Path

from browser import launch
from handmade import MS, Frame, Handmade, deep_run
from support import Tree

# Milliseconds from a key press to the end of the next frame.
WATCH_KEYS = """addEventListener("keydown", ({ timeStamp }) =>
  requestAnimationFrame(() => setTimeout(() => (window.latency = performance.now() - timeStamp))), true)"""

# Keys that prepare, the key that is timed, and keys that undo it.
ACTIONS = {
    "move": (["g", "Home", "ArrowDown"], "ArrowDown", []),
    "zoom": (["g", "Home", "ArrowDown", "ArrowDown"], "Enter", ["Escape"]),
    "search": (["/"], "7", ["Escape"]),
    "range": (["t", "ArrowRight"], "Shift+ArrowRight", ["Escape"]),
    "bottom-up": (["g"], "b", ["b"]),
}


def wide_run(count):
    """That many distinct stacks of 20,000 functions on 8 threads. Each adds 5 frames to a part of an earlier one."""
    choose = random.Random(1)
    profile = Handmade()
    callers = [profile.stack(["main"])]
    for sample in range(count):
        stack = choose.choice(callers)
        for _ in range(5):
            origin = choose.choice(["user", "library", "runtime"])
            frame = Frame(f"{origin}::function_{choose.randrange(6667)}", origin, "/src/app.c", choose.randint(1, 3))
            stack = profile.stack([frame], stack)
            callers.append(stack)
        profile.add(stack, MS, thread=f"worker {sample % 8}")
        profile.now += MS
    return profile


def time_to_open(browser, page):
    """Until the first frame after which nothing is left to draw."""
    browser.open(page)
    return browser.evaluate("performance.now()")


def latency(browser, before, key, after):
    browser.press(*before, key)
    milliseconds = browser.evaluate("latency")
    browser.press(*after)
    return milliseconds


with tempfile.TemporaryDirectory() as folder, launch() as browser:
    tree = Tree(Path(sys.argv[1]).resolve(), Path(folder))
    for title, make, size in [
        ("stacks", wide_run, 100_000),
        ("stacks", wide_run, 1_000_000),
        ("deep", deep_run, 100_000),
    ]:
        profile = make(size)
        page = profile.export(tree, "html", "--full")
        opened = statistics.median(time_to_open(browser, page) for _ in range(5))
        megabytes = page.stat().st_size / 1e6
        print(f"{size:,} {title}: {len(profile.stacks):,} nodes, {megabytes:.1f} MB, open in {opened:.0f} ms")
        browser.evaluate(WATCH_KEYS)
        for name, keys in ACTIONS.items():
            print(f"  {name}: {statistics.median(latency(browser, *keys) for _ in range(5)):.0f} ms")
