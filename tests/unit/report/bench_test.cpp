#include "report/transform/benchmarks/bench.h"

#include <doctest/doctest.h>

#include "report/model/describe.h"
#include "tests/unit/report/sketch.h"

namespace profrt::test {
namespace {

std::string iterations(const std::vector<Line>& lines) {
  model::Profile profile = sketch(lines);
  const std::string failure = failure_of([&] { transform::keep_benchmarks(profile); });
  return failure.empty() ? folded(profile) : failure;
}

TEST_CASE("libtest's benchmarks are told apart even when they share a helper") {
  const std::string loop = ";helper;test::bench::iter;*test::bench::ns_iter_inner;work";
  CHECK(iterations({{"main;test::bench::benchmark;a::{{closure}};a" + loop, 1},
                    {"main;test::bench::benchmark;b::{{closure}};b" + loop, 2},
                    {"main;test::bench::benchmark;b::{{closure}};b;work", 4}}) == "a;work 1\nb;work 2\n");
}

TEST_CASE("a harness whose marker is missing gets its remedy") {
  CHECK(has(iterations({{"main;test::bench::iter;work"}}), "debug = \"limited\""));
  CHECK(has(iterations({{"main;Run in libbenchmark.so.1;BM_a"}}), "#include <profrt/google_benchmark.h>"));
  CHECK(has(iterations({{"main;work"}}), "bench:NAME"));
}

TEST_CASE("without criterion's source, a batch is known by its calls and the rest is not guessed") {
  const std::string loop = "criterion::routine::bench;case;criterion::bencher::Bencher<M>::iter_batched;";
  model::Profile profile =
      sketch({{loop + "*Vec::extend;work", 1}, {loop + "*Iterator::collect;setup", 2}, {loop + "*closure", 4}});
  transform::keep_benchmarks(profile);
  CHECK(folded(profile) == "case;Vec::extend;work 1\n");
  CHECK(has(to_text(profile.warnings.at(0)), "leaves out 4.00 us"));
}

TEST_CASE("a sample that does not show its benchmark's function belongs to that of its numbered region") {
  model::Profile profile =
      sketch({{"[unsampled]", 1, "bench:/8#1"}, {"Run in libbenchmark.so.1;BM_a", 2, "bench:/8#1"}});
  transform::keep_benchmarks(profile);
  CHECK(region_path(profile, profile.samples.at(0).region) == "BM_a/8");
  CHECK(profile.samples.at(0).region == profile.samples.at(1).region);
}

TEST_CASE("a region named bench:NAME marks the iterations of any harness") {
  model::Profile profile = sketch({{"main;work", 1, "bench:sort;pivot"}, {"main;work", 2, "other"}});
  transform::keep_benchmarks(profile);
  CHECK(folded(profile) == "main;work 1\n");
  CHECK(region_path(profile, profile.samples.at(0).region) == "sort > pivot");
}

}  // namespace
}  // namespace profrt::test
