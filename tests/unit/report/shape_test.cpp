#include "report/transform/shape.h"
#include "report/model/slicer.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "report/analysis/totals.h"
#include "tests/unit/report/sketch.h"

namespace profrt::test {
namespace {

std::string shaped(const std::string& stack, const transform::ShapeOptions& options = {}) {
  model::Profile profile = sketch({{stack}});
  transform::shape(profile, options);
  const std::string line = folded(profile);
  REQUIRE(line.ends_with(" 1\n"));
  return line.substr(0, line.size() - 3);
}

std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> totals_by_name(const model::Profile& profile) {
  std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> result;
  const auto totals = analysis::function_totals(profile, profile.samples);
  for (model::Id id = 0; id < totals.size(); ++id)
    result[profile.functions[id].name] = {totals[id].self, totals[id].total};
  return result;
}

std::set<std::pair<std::string, std::string>> calls(const model::Profile& profile) {
  std::set<std::pair<std::string, std::string>> result;
  for (model::Id id = 0; id < profile.stacks.size(); ++id) {
    const model::Id parent = profile.stacks[id].parent;
    if (parent != model::none) result.emplace(profile.function_of(parent).name, profile.function_of(id).name);
  }
  return result;
}

TEST_CASE("start-up frames are hidden") {
  CHECK(shaped("_start;__libc_start_main;__libc_start_call_main;main;work") == "main;work");
  CHECK(shaped("app+0x10;__libc_start_main;libc.so.6+0x20;app+0x30") == "app+0x30");
  CHECK(shaped("libc.so.6+0x1;libc.so.6+0x2;profrt::thread_entry;libstdc++.so.6+0x3;std::thread::_State_impl::_M_run;"
               "work") == "work");
  CHECK(shaped("_start;__libc_start_main;main;*std::rt::lang_start;std::rt::lang_start_internal;app::main;work") ==
        "app::main;work");
}

TEST_CASE("time before and after main is kept") {
  CHECK(shaped("_start;__libc_start_main;call_init;constructor") == "constructor");
  CHECK(shaped("_start;__libc_start_main;exit;handler") == "exit;handler");
  CHECK(shaped("clone3;start_thread") == "start_thread");
}

TEST_CASE("a start-up name further down a stack is not start-up") {
  CHECK(shaped("main;std::invoke;work") == "main;std::invoke;work");
}

TEST_CASE("an incomplete stack keeps its marker first") {
  CHECK(shaped("[incomplete: x];libc.so.6+0x1;work") == "[incomplete: x];libc.so.6+0x1;work");
  CHECK(shaped("[incomplete: x];lean_apply_1") == "[incomplete: x];lean_apply_1");
  CHECK(shaped("[unsampled]") == "[unsampled]");
}

TEST_CASE("glue gives its time to its caller") {
  CHECK(shaped("main;lean_apply_2;f;lean_apply_n") == "main;f");
  CHECK(shaped("main;profrt_region_begin;*hash in lib") == "main");
  CHECK(shaped("clone3;start_thread;profrt::run_thread;profrt::attach") == "start_thread");
}

TEST_CASE("the user's code stays when it is inlined into the Rust crate's region") {
  CHECK(shaped("main;*profrt::region;*closure;*work") == "main;profrt::region;closure;work");
}

TEST_CASE("a root that a filter chose stays") {
  CHECK(shaped("lean_apply_1;f;lean_apply_1;g", {.keep_roots = true}) == "lean_apply_1;f;g");
  CHECK(shaped("start_thread;f", {.keep_roots = true}) == "start_thread;f");
}

TEST_CASE("a nameless function is shown after the function of its module that led to it") {
  CHECK(shaped("main;malloc in libc.so.6;libc.so.6+0x1;libc.so.6+0x2") ==
        "main;malloc;malloc (libc.so.6+0x1);malloc (libc.so.6+0x2)");
  CHECK(shaped("main;qsort in libc.so.6;compare;libc.so.6+0x1") == "main;qsort;compare;libc.so.6+0x1");
}

TEST_CASE("--full changes no frame and shows whole names") {
  CHECK(shaped("_start;f;f;g in m;m+0x1", {.full = true}) == "_start(int);f(int);f(int);g(int);m+0x1");
}

TEST_CASE("--just-my-code charges libraries to the user's function") {
  CHECK(shaped("main;qsort in libc;compare;strcmp in libc", {.just_my_code = true}) == "main;compare");
  CHECK(shaped("pool in lib;spin in lib", {.just_my_code = true}) == "spin");
}

TEST_CASE("recursion is folded") {
  CHECK(shaped("main;a;a;a;leaf") == "main;a;leaf");
  CHECK(shaped("main;a;b;a;b;a;b;leaf") == "main;a;b;leaf");
  CHECK(shaped("main;a;b;a;b;a;leaf") == "main;a;b;a;leaf");
}

TEST_CASE("folding keeps every function's self and total, and invents no call") {
  std::mt19937 random(1);
  std::vector<Line> lines(300);
  for (Line& line : lines) {
    line = {"main", random() % 9 + 1};
    for (auto depth = random() % 40; depth > 0; --depth) line.stack += {';', static_cast<char>('a' + random() % 5)};
  }
  const model::Profile before = sketch(lines);
  model::Profile after = before;
  transform::fold_recursion(after);
  compact(after);
  CHECK(after.stacks.size() < before.stacks.size() / 2);
  CHECK(totals_by_name(after) == totals_by_name(before));
  CHECK(std::ranges::includes(calls(before), calls(after)));
}

TEST_CASE("a million frames need no recursion, and count once") {
  std::string stack = "main";
  for (int depth = 0; depth < 500'000; ++depth) stack += ";a;b";
  CHECK(totals_by_name(sketch({{stack}}))["a"].second == 1000);
  CHECK(shaped(stack) == "main;a;b");
  CHECK(shaped(stack, {.full = true}).size() == stack.size() + 1'000'001 * std::string("(int)").size());
}

TEST_CASE("a wait is a leaf, but counts against the function that waited") {
  model::Profile profile = sketch({{"main;read", 2}, {.stack = "main;read", .microseconds = 5, .waiting = true}});
  profile.sample_types[0].metric = model::Metric::wall_time;
  transform::shape(profile, {});
  CHECK(folded(profile) == "main;read 2\nmain;read;[waiting] 5\n");
  CHECK(totals_by_name(profile)["read"].first == 7000);
}

}  // namespace
}  // namespace profrt::test
