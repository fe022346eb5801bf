#include <doctest/doctest.h>

#include "report/model/sample_types.h"
#include "report/transform/select.h"
#include "tests/unit/report/sketch.h"

namespace profrt::test {
namespace {

using transform::Pattern;

model::Profile example() {
  return sketch({{"main;load;*parse;lex", 1, "input"},
                 {"main;run;parse;eval;parse", 2, "work;inner"},
                 {"pool;run;eval", 4, "work", 1},
                 {"[unsampled]", 8}});
}

std::string selected(const transform::Selection& selection, model::Profile profile = example()) {
  select(profile, selection);
  return folded(profile);
}

std::string refusal(const transform::Selection& selection) {
  return failure_of([&] { static_cast<void>(selected(selection)); });
}

TEST_CASE("--focus cuts at the outermost match, inlined or not") {
  CHECK(selected({.focus = {Pattern("^parse$")}}) == "parse;eval;parse 2\nparse;lex 1\n");
}

TEST_CASE("filters combine, and --ignore sees the frames that --focus cuts away") {
  CHECK(selected({.ignore = {Pattern("load")}, .focus = {Pattern("parse")}}) == "parse;eval;parse 2\n");
  CHECK(selected({.threads = {Pattern("main")}, .regions = {"work"}}) == "main;run;parse;eval;parse 2\n");
  CHECK(has(refusal({.threads = {Pattern("worker")}, .focus = {Pattern("lex")}}), "--thread worker and --focus lex"));
}

TEST_CASE("a repeated filter keeps what any of them matches") {
  CHECK(selected({.focus = {Pattern("lex"), Pattern("pool")}}) == "lex 1\npool;run;eval 4\n");
}

TEST_CASE("a region holds those inside it") {
  CHECK(selected({.regions = {"work"}}) == "main;run;parse;eval;parse 2\npool;run;eval 4\n");
  CHECK(selected({.regions = {"inner"}}) == "main;run;parse;eval;parse 2\n");
}

TEST_CASE("a number is a thread's or a process's id") {
  CHECK(selected({.threads = {Pattern("101")}}) == "pool;run;eval 4\n");
  CHECK(selected({.processes = {Pattern("100")}}) == folded(example()));
  CHECK(has(refusal({.processes = {Pattern("10")}}), "app (100)"));
}

TEST_CASE("whole names count only when no short name matches") {
  CHECK(selected({.focus = {Pattern("lex\\(int")}}) == "lex 1\n");
  CHECK(selected({.focus = {Pattern("int")}}, sketch({{"main;print"}, {"main;other"}})) == "print 1\n");
}

TEST_CASE("a name pasted from a report matches itself") {
  CHECK(selected({.focus = {Pattern("[unsampled]")}}) == "[unsampled] 8\n");
  CHECK(selected({.focus = {Pattern("app+0x10")}}, sketch({{"main;app+0x10"}})) == "app+0x10 1\n");
}

TEST_CASE("a filter that matches nothing suggests near names") {
  CHECK(has(refusal({.focus = {Pattern("^Prase$")}}), "Did you mean: parse"));
  CHECK(has(refusal({.threads = {Pattern("wroker")}}), "Did you mean: worker-1"));
  CHECK(has(refusal({.regions = {"zzzzzz"}}), "The profile has: input, work, inner"));
}

TEST_CASE("an --ignore that matches nothing is only a warning") {
  model::Profile profile = example();
  transform::select(profile, {.ignore = {Pattern("evall")}});
  CHECK(folded(profile) == folded(example()));
  REQUIRE(profile.warnings.size() == 1);
  CHECK(has(to_text(profile.warnings[0]), "Did you mean: eval"));
}

TEST_CASE("an idle pool is left out, and a lone wait shown in full") {
  std::vector<Line> lines{{"main;work", 100}, {"reader;read", 100, "", 1, true}, {"pool;job", 50, "", 2}};
  for (model::Id thread = 2; thread < 10; ++thread)
    lines.push_back({"pool;wait", thread == 2 ? 50U : 100U, "", thread, true});
  model::Profile profile = sketch(lines);
  transform::thin_idle_threads(profile);
  CHECK(folded(profile) == "main;work 100\npool;job 50\npool;wait 50\nreader;read 100\n");
  CHECK(has(to_text(profile.filters).at(0), "7 idle pool threads"));
}

TEST_CASE("threads that wait for a mutex, or that live briefly, are not idle") {
  std::vector<Line> lines{{"main;work", 100}};
  for (model::Id thread = 1; thread < 5; ++thread) {
    lines.push_back({"worker;pthread_mutex_lock", 100, "", thread, true});
    lines.push_back({"request;read", 10, "", thread + 4, true});
  }
  model::Profile profile = sketch(lines);
  transform::classify_waits(profile);
  transform::thin_idle_threads(profile);
  CHECK(folded(profile) == "main;work 100\nrequest;read 40\nworker;pthread_mutex_lock 400\n");
}

TEST_CASE("a heap profile is weighed by one metric and sums all") {
  using enum model::Metric;
  model::Profile profile = sketch({{"a", 1}, {"b", 2}});
  CHECK(has(failure_of([&] { weigh_by(profile, live_bytes); }), "PROFRT=heap"));
  add_heap_sample(profile, 0, {.alloc_bytes = 1000});
  add_heap_sample(profile, 1, {.alloc_bytes = 30, .live_bytes = 20});
  weigh_by(profile, live_bytes);
  transform::sum_heap_values(profile);
  CHECK(folded(profile) == "b 20\n");
  CHECK(profile.heap.alloc_bytes == 1030);
}

model::Profile labelled() {
  return sketch({{.stack = "a", .microseconds = 1, .labels = "tenant=x;route=/"},
                 {.stack = "b", .microseconds = 2, .labels = "route=/;tenant=y"},
                 {.stack = "c", .microseconds = 4, .labels = "tenant=x;route=/q?a=b"},
                 {.stack = "d", .microseconds = 8}});
}

TEST_CASE("a sample needs one of the values given for each key of --label") {
  CHECK(selected({.labels = {"tenant=x"}}, labelled()) == "a 1\nc 4\n");
  CHECK(selected({.labels = {"tenant=x", "tenant=y"}}, labelled()) == "a 1\nb 2\nc 4\n");
  CHECK(selected({.labels = {"tenant=x", "route=/"}}, labelled()) == "a 1\n");
  CHECK(selected({.labels = {"route=/q?a=b"}}, labelled()) == "c 4\n");
}

TEST_CASE("a label that no sample has is an error that says what there is") {
  CHECK(has(failure_of([] { selected({.labels = {"tenant=z"}}, labelled()); }), "Did you mean: tenant=x, tenant=y"));
  CHECK(has(refusal({.labels = {"tenant=x"}}), "profrt_label"));
}

}  // namespace
}  // namespace profrt::test
