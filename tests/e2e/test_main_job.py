"""Link, profile and report a C++ program from $CXX. scripts/test-newest runs this with each of its toolchains."""

import json
import os
import re

import pytest
from portability import ORDERS, assert_needs_only_glibc_2_17, assert_orders_profile


def line_of(text):
    (number,) = (number for number, line in enumerate(ORDERS.read_text().splitlines(), 1) if text in line)
    return number


@pytest.fixture(scope="module")
def profiled(module_tree):
    module_tree.profile(module_tree.build(ORDERS, compiler=os.environ.get("CXX")))
    return module_tree


def test_stacks_are_whole_and_hold_the_inlined_functions_by_name(profiled):
    assert_orders_profile(profiled.folded())


def test_functions_have_their_signature_file_and_line(profiled):
    functions = json.loads(profiled.report("--format", "json").stdout)["functions"]
    places = {function["full_name"]: (function["file"], function["line"]) for function in functions}
    assert places["shop::mix(unsigned long)"] == (str(ORDERS), line_of("std::uint64_t mix("))
    assert places["shop::Order::price() const"] == (str(ORDERS), line_of("std::uint64_t price("))
    assert places["void shop::total<10000>()"] == (str(ORDERS), line_of("void total("))


def test_the_time_is_on_the_hot_line(profiled):
    text = profiled.report("--lines", "--width", "0").stdout
    hottest = re.search(r"([\d.]+)% .* orders\.cpp:(\d+) (.*)", text)
    assert float(hottest[1]) > 60 and int(hottest[2]) == line_of("// hot") and hottest[3].endswith("// hot"), text


def test_a_filter_takes_a_regular_expression(profiled):
    focused = profiled.folded("--focus", r"^shop::total<\d+>$")
    assert {frames[0] for frames, _ in focused.stacks} == {"shop::total<10000>"}


def test_the_record_command_profiles_a_program_that_is_not_linked(tree):
    program = tree.build(ORDERS, compiler=os.environ.get("CXX"), link=False)
    tree.run("profrt", "record", "--", program)
    assert_orders_profile(tree.folded())


def test_the_runtime_needs_only_glibc_2_17(tree):
    assert_needs_only_glibc_2_17(tree, tree.prefix / "lib")
