"""Real Chromium, through Playwright's Node package."""

import json
import subprocess
from contextlib import contextmanager

import pytest
from support import ROOT, need


def node_package(name):
    folder = ROOT / "node_modules" / name
    return folder if folder.exists() else pytest.skip(f"{name} is not installed: run `npm ci`")


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def call(self, target, method, *args):
        """Calls a Playwright method of "page", "mouse", "keyboard" or a selector, and waits for the page to draw."""
        print(json.dumps({"target": target, "method": method, "args": args}), file=self.driver.stdin, flush=True)
        answer = json.loads(self.driver.stdout.readline())
        assert "error" not in answer, answer["error"]
        return answer["result"]

    def open(self, path, address="", **options):
        """In a new tab."""
        self.call("page", "open", path.as_uri() + address, options)

    def address(self):
        return self.evaluate("location.hash")

    def incidents(self):
        """Requests for anything but the page itself, errors and dialogs."""
        return self.call("page", "incidents")

    def evaluate(self, expression):
        return self.call("page", "evaluate", expression)

    def text(self, selector):
        return " ".join(self.call(selector, "innerText").split())

    def rows(self, selector):
        """The text of each child of each element that matches."""
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})]"
            ".map((row) => [...row.children].map((cell) => cell.textContent))"
        )

    def visible(self, selector):
        return self.call(selector, "isVisible")

    def click(self, selector, **options):
        self.call(selector, "click", options)

    def press(self, *keys):
        for key in keys:
            self.call("keyboard", "press", key)


@contextmanager
def launch():
    node_package("playwright-core")
    node = need("node")
    version = subprocess.check_output([node, "--version"], text=True).strip()
    if int(version.removeprefix("v").split(".")[0]) < 20:
        pytest.skip(f"Playwright needs Node 20 or later, and this is {version}")
    command = [node, ROOT / "tests/viewer/browser.mjs", need("chromium")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as driver:
        yield Browser(driver)
