#include <doctest/doctest.h>

#include <sstream>

#include "report/model/builder.h"
#include "report/read/harness_results.h"
#include "report/read/names/declarations.h"
#include "report/transform/benchmarks/bench.h"
#include "report/transform/benchmarks/iterations.h"
#include "report/transform/namesakes.h"
#include "report/transform/shape.h"
#include "tests/unit/report/sketch.h"

namespace profrt::test {
namespace {

using model::Profile;
using Kind = model::HarnessResult::Kind;

struct Declared {
  const char* path;
  std::uint32_t line;
  const char* text = nullptr;
};

/// One function named `f` for each declaration, in no module, as an interpreter's are.
Profile namesakes(const std::vector<Declared>& declarations) {
  Profile profile = sketch({});
  profile.threads.emplace_back();
  model::Builder builder(profile);
  for (const auto& [path, line, text] : declarations) {
    model::SourceFile file{path, 1};
    if (text != nullptr) file.kept_lines[line] = text;
    const model::Id function = builder.function({.name = "f", .file = builder.file(file), .line = line});
    profile.samples.push_back({.stack = builder.stack(model::none, builder.frame({function})), .weight = 1});
  }
  return profile;
}

/// The line that each of the base's functions has once it is matched.
std::vector<std::uint32_t> matched(const std::vector<Declared>& before, const std::vector<Declared>& after) {
  Profile base = namesakes(before);
  transform::match_functions(namesakes(after), base);
  std::vector<std::uint32_t> lines;
  lines.reserve(base.functions.size());
  for (const model::Function& function : base.functions) lines.push_back(function.line);
  return lines;
}

using Lines = std::vector<std::uint32_t>;

TEST_CASE("interpreted functions of one name are one only on the same line of the same file") {
  Profile profile = namesakes({{"a.tiny", 1}, {"a.tiny", 5}, {"b.tiny", 1}, {"lib/a.tiny", 1}, {"a.tiny", 1}});
  transform::shape(profile, {});
  CHECK(profile.functions.size() == 4);
}

TEST_CASE("a comparison finds a function that has moved, among its namesakes") {
  CHECK(matched({{"/x/a.c", 10}, {"/x/a.c", 20}}, {{"/y/a.c", 20}, {"/y/a.c", 30}}) == Lines{20, 30});
  CHECK(matched({{"/x/a.c", 1}, {"/x/b.c", 2}}, {{"/y/a.c", 8}, {"/y/b.c", 1}}) == Lines{8, 1});
  CHECK(matched({{"a.c", 10, "one"}, {"a.c", 20, "two"}}, {{"a.c", 11, "  two"}}) == Lines{10, 11});
  CHECK(matched({{"old.c", 1}}, {{"renamed.c", 4}}) == Lines{4});
}

std::string libtest_timings(const std::string& output) {
  std::istringstream in(output);
  std::ostringstream out;
  for (const reading::Timing& timing : reading::read_libtest_timings(in))
    out << timing.name << '=' << timing.iteration_ns << ' ';
  return out.str();
}

TEST_CASE("libtest's figures are read in each way that it prints them") {
  CHECK(libtest_timings("test a ... ignored\r\ntest m::b   ... bench:   1,234.50 ns/iter (+/- 2.00) = 5 MB/s\r\n") ==
        "m::b=1234.5 ");
  CHECK(libtest_timings("test b ... \x1b[36mbench\x1b(B\x1b[m:          12 ns/iter (+/- 0)\n") == "b=12 ");
  CHECK(libtest_timings("test b ... its own \xff output\nbench:  0.25 ns/iter (+/- 0.01)\n") == "b=0.25 ");
  CHECK(libtest_timings(R"({ "type": "bench", "name": "b", "median": 7.5, "deviation": 1 })") == "b=7.5 ");
}

Profile libtest_run(const std::vector<model::HarnessResult>& results) {
  const std::string loop = ";test::bench::iter;*test::bench::ns_iter_inner;work";
  Profile profile =
      sketch({{"test::bench::benchmark;app::a" + loop, 1000}, {"test::bench::benchmark;app::b" + loop, 1000}});
  profile.harness_results = results;
  transform::count_iterations(profile);
  transform::keep_benchmarks(profile);
  return profile;
}

TEST_CASE("the side that ran more iterations is scaled down, benchmark by benchmark") {
  Profile base = libtest_run({{Kind::libtest, "a", 0, 0, 10}, {Kind::libtest, "b", 0, 0, 40}});
  Profile profile = libtest_run({{Kind::libtest, "b", 0, 0, 10}, {Kind::libtest, "a", 0, 0, 20}});
  CHECK(transform::scale_to_same_work(profile, base).size() == 2);
  CHECK(folded(base) == "app::a;work 500\napp::b;work 1000\n");
  CHECK(folded(profile) == "app::a;work 1000\napp::b;work 250\n");
}

TEST_CASE("a benchmark with no known cost is never compared by its total") {
  Profile base = libtest_run({{Kind::libtest, "a", 0, 0, 10}});
  Profile profile = libtest_run({{Kind::libtest, "a", 0, 0, 10}, {Kind::libtest, "b", 0, 0, 10}});
  CHECK(transform::scale_to_same_work(profile, base).size() == 1);
  CHECK(folded(profile) == "app::a;work 1000\n");
  CHECK(has(to_text(profile.warnings.at(0)), "cannot compare app::b"));

  base = libtest_run({});
  CHECK(
      has(failure_of([&] { static_cast<void>(transform::scale_to_same_work(profile, base)); }), "cargo profrt bench"));
}

TEST_CASE("benchmarks whose names differ are not compared by their totals either") {
  const auto run = [](const char* region, Kind kind, const char* stack) {
    Profile profile = sketch({{stack, 1000, region}});
    profile.harness_results = {{.kind = kind, .name = region, .iterations = 5}};
    transform::count_iterations(profile);
    transform::keep_benchmarks(profile);
    return profile;
  };
  const auto failure = [](Profile profile, Profile base) {
    return failure_of([&] { static_cast<void>(transform::scale_to_same_work(profile, base)); });
  };
  CHECK(failure(run("bench:a", Kind::entries, "main"), run("bench:a", Kind::entries, "main")).empty());
  CHECK(has(failure(run("bench:a", Kind::entries, "main"), run("bench:b", Kind::entries, "main")), "only one side"));
  const char* google = "Run in libbenchmark.so.1;BM_a";
  CHECK(has(failure(run("bench:#1", Kind::declared, google), run("bench:", Kind::entries, google)), "not known"));
}

TEST_CASE("a function has moved only if the text defines it somewhere else") {
  using symbolize::Language;
  const auto moved = [](const char* name, std::uint32_t line, Language language,
                        const std::vector<std::string>& lines) {
    return reading::has_moved({.name = name, .function_line = line, .language = language}, lines);
  };
  const std::vector<std::string> cpp{"// new", "GETTER(size)", "template <typename T>",
                                     "int Mesh::area(T unit) const {", "}"};
  CHECK(moved("geo::Mesh::area<int>", 1, Language::cpp, cpp));
  CHECK(moved("geo::Mesh::area", 9, Language::cpp, cpp));
  for (const std::uint32_t line : {2, 3, 4}) CHECK(!moved("geo::Mesh::area", line, Language::cpp, cpp));
  CHECK(!moved("TestBody", 1, Language::cpp, cpp));
  const std::vector<std::string> rust{"use std::fmt;", "  Debug,", "fn fmt() {}", "fn run() {}"};
  CHECK(moved("app::run", 1, Language::rust, rust));
  CHECK(!moved("app::run", 4, Language::rust, rust));
  CHECK(!moved("<app::Point as core::fmt::Debug>::fmt", 2, Language::rust, rust));
}

}  // namespace
}  // namespace profrt::test
