#include "report/languages/cpp/benchmarks.h"

#include <re2/re2.h>

namespace profrt::languages {

std::string google_benchmark_name(const model::Function& entry) {
  // The whole name keeps template arguments, which tell benchmarks apart.
  static const RE2 function(
      R"((?:void )?(?:\(anonymous namespace\)::)?([^()]*?)(?:_Benchmark::BenchmarkCase)?\(benchmark::State&.*)");
  std::string whole;
  return RE2::FullMatch(entry.full_name, function, &whole) ? whole : entry.name;
}

}  // namespace profrt::languages
