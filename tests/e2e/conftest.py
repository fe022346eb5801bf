"""End-to-end tests use an installed tree, as a user would. PROFRT_PREFIX names it."""

import os
from pathlib import Path

import pytest
from browser import launch
from report_page import Page
from support import Tree


@pytest.fixture(scope="session")
def prefix():
    if "PROFRT_PREFIX" not in os.environ:
        pytest.exit("Set PROFRT_PREFIX to an installed tree, or run scripts/test.", 2)
    return Path(os.environ["PROFRT_PREFIX"]).resolve()


@pytest.fixture
def tree(prefix, tmp_path):
    return Tree(prefix, tmp_path)


@pytest.fixture(scope="module")
def module_tree(prefix, tmp_path_factory):
    """For a build or a recording that several tests of one file share."""
    return Tree(prefix, tmp_path_factory.mktemp("module"))


@pytest.fixture(scope="module")
def browser():
    with launch() as browser:
        yield browser


@pytest.fixture
def page(browser, tree):
    """No test may see an error, a dialog or a request."""
    yield Page(browser, tree)
    assert browser.incidents() == []


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI skips no test: {report.longrepr[2]}"
