#include <doctest/doctest.h>

#include "report/analysis/totals.h"
#include "report/languages/languages.h"
#include "report/model/labels.h"
#include "report/model/title.h"
#include "report/read/merger.h"
#include "report/read/timeline.h"
#include "report/transform/thread_names.h"
#include "tests/unit/report/sketch.h"

namespace profrt::test {
namespace {

model::Profile merged(std::vector<model::Profile> parts) {
  model::Profile profile;
  reading::Merger merger(profile, model::finest_slice_ns);
  for (model::Profile& part : parts) {
    adopt_tables(merger.builder(), part);
    merger.add(part);
  }
  merger.finish();
  return profile;
}

TEST_CASE("merged profiles share functions and keep their own threads") {
  const model::Profile profile = merged({sketch({{"main;a", 1}}), sketch({{"main;b", 2}, {"main;a", 4}})});
  CHECK(folded(profile) == "main;a 5\nmain;b 2\n");
  CHECK(profile.threads.at(profile.samples.back().thread).process == 1);
  CHECK(profile.stats().samples == 7);
}

TEST_CASE("modes are not mixed") {
  model::Profile wall = sketch({{"main"}});
  wall.sample_types[0].metric = model::Metric::wall_time;
  CHECK(has(failure_of([&] { merged({sketch({{"main"}}), wall}); }), "a wall profile"));
}

TEST_CASE("merged profiles share a set of labels, in whatever order its keys were set") {
  const model::Profile profile =
      merged({sketch({{.stack = "a", .labels = "x=1;y=2"}}),
              sketch({{.stack = "a", .labels = "z=3"}, {.stack = "a", .labels = "y=2;x=1"}})});
  CHECK(profile.samples.at(0).labels == profile.samples.at(2).labels);
  CHECK(label_value(profile, profile.samples.at(1).labels, "z") == "3");
}

TEST_CASE("a mode that only some profiles have is left out of their merger, with a warning") {
  model::Profile both = sketch({{"main"}});
  add_heap_sample(both, 0, {64});
  const model::Profile profile = merged({both, sketch({{"main"}})});
  CHECK(profile.sample_types.size() == 1);
  CHECK(folded(profile) == "main 2\n");
  CHECK(profile.warnings == std::vector<model::Warning>{{model::Warning::Kind::mode_not_shared, {"heap"}}});
}

TEST_CASE("only the words of a title that name a role are safe to share") {
  CHECK(model::role_in_title("nginx: worker process") == ": worker process");
  CHECK(model::role_in_title("nginx: master process nginx -g secret") == ": master process");
  for (const char* title : {"app: secret worker", "app worker", "app:", "app: ", " worker", ""})
    CHECK(model::role_in_title(title).empty());
}

TEST_CASE("every rule of every language is a regular expression") {
  const model::Profile profile = sketch({{"work;app+0x10"}});
  for (unsigned trait = 0; trait < static_cast<unsigned>(languages::Trait::count); ++trait)
    CHECK(functions_with(profile, static_cast<languages::Trait>(trait)) == std::vector{false, false});
}

TEST_CASE("the timeline keeps overlaps and closes gaps") {
  const std::vector<reading::Span> spans{{5000, 10}, {1000, 100}, {1040, 100}};
  CHECK(lay_out(spans, {}, std::nullopt).starts == std::vector<std::uint64_t>{140, 0, 40});
}

TEST_CASE("the heap over time sums the processes that are alive") {
  model::Profile first = sketch({{"main"}});
  add_heap_sample(first, 0, {100});
  model::Profile second = first;
  first.duration_ns = 25;
  first.heap_over_time = {{10, 100}};
  second.heap_over_time = {{20, 7}, {30, 9}};
  std::vector<std::uint64_t> live;
  for (const model::HeapPoint& point : merged({first, second}).heap_over_time) live.push_back(point.live_bytes);
  CHECK(live == std::vector<std::uint64_t>{100, 107, 7, 9});
}

TEST_CASE("a long run gets longer slices and loses no weight") {
  constexpr std::size_t limit = 1000;
  for (const model::Id stacks : {10U, 5000U}) {
    model::Slicer slicer(model::finest_slice_ns, limit);
    for (model::Id i = 0; i < 100'000; ++i)
      slicer.add({.stack = i % stacks, .time_ns = i * model::finest_slice_ns, .weight = 3});
    const std::vector<model::Sample> samples = slicer.take();
    CHECK(samples.size() <= 4 * std::max<std::size_t>(limit, stacks));
    CHECK(analysis::total_weight(samples) == 300'000);
    CHECK(samples.back().time_ns % slicer.slice_ns() == 0);
    if (stacks < limit) CHECK(samples.back().time_ns > 90'000 * model::finest_slice_ns);
  }
}

TEST_CASE("Lean's threads are named by what they run, unless they have a name") {
  const std::string worker = "lean::task_manager::spawn_worker()::{lambda()#1};lean::task_manager::run_task";
  model::Profile profile = sketch({{"main;lean_run_main", 1, "", 0},
                                   {"lean_run_main::{lambda()#1};lean::task_manager::run_task", 1, "", 1},
                                   {worker, 1, "", 2},
                                   {worker, 1, "", 3}});
  for (const model::Id id : {0, 1, 2}) profile.threads[id].name = "app";
  transform::name_threads(profile);
  std::string names;
  for (const model::Thread& thread : profile.threads) names += thread.name + ',';
  CHECK(names == "app,main,task worker,worker-3,");
}

TEST_CASE("code is the user's, a library's or the runtime's") {
  using enum model::FrameCategory;
  using symbolize::Language;
  const auto category = [](const char* name, const char* file, Language language = Language::cpp) {
    return languages::category_of({.name = name, .file = file, .language = language},
                                  {.path = "/usr/lib/app/app", .is_main_program = true});
  };
  CHECK(category("parse", "/src/parse.cpp") == user);
  CHECK(category("std::sort", "/usr/include/c++/12/bits/stl_algo.h") == library);
  CHECK(category("lean_dec_ref_cold", "") == runtime);
  CHECK(category("<app::Point as core::fmt::Debug>::fmt", "", Language::rust) == user);
  CHECK(category("<[T] as core::fmt::Debug>::fmt", "", Language::rust) == library);
  CHECK(languages::category_of({.name = "qsort"}, {.path = "/usr/lib/libc.so.6"}) == runtime);
  CHECK(languages::category_of({.name = "deflate"}, {.path = "/usr/lib/libz.so.1"}) == library);
  CHECK(languages::category_of({.name = "plugin"}, {.path = "/src/build/libplugin.so"}) == user);
}

}  // namespace
}  // namespace profrt::test
