#pragma once

// Which benchmark, if any, a sample measured.

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/model/profile.h"
#include "report/model/source_text.h"
#include "report/transform/benchmarks/harness.h"

namespace profrt::transform {

/// Where a stack stands towards a harness.
struct Position {
  Harness harness = Harness::none;  ///< The innermost that it passed through.
  bool awaits_entry = false;        ///< No user code has run since.
  Timed timed = Timed::no;
  model::Id entry = model::none;  ///< The stack at which the harness called the user's code.
  model::Id loop = model::none;   ///< The stack at which the measured loop runs.
};

/// The samples of one benchmark that came in by one way.
struct Benchmark {
  std::string name;
  Harness harness = Harness::none;
  model::Id entry = model::none;   ///< The stack whose function stands for it, if any does.
  model::Id mark = model::none;    ///< The `bench:` region that holds it, if any does.
  model::Id result = model::none;  ///< criterion's, in Profile::harness_results.
};

/// A region's name without the number that profrt/google_benchmark.h gives each benchmark: `bench:/1024#3`.
[[nodiscard]] std::string_view without_number(std::string_view region);

/// The profile's stacks must stay as they are while this is used.
class Attribution {
 public:
  explicit Attribution(const model::Profile& profile);

  [[nodiscard]] const Position& position(const model::Sample& sample) const { return positions_[sample.stack]; }

  /// Null for a sample outside all measured iterations. The pointer lasts as long as this object.
  [[nodiscard]] const Benchmark* benchmark(const model::Sample& sample) { return find(sample); }

 private:
  [[nodiscard]] Benchmark* find(const model::Sample& sample);
  void find_callers_of_marks();
  void number_namesakes();
  [[nodiscard]] model::Id entry_function(const Position& position) const;
  void place_criterion_results();
  [[nodiscard]] model::Id criterion_result(const model::Sample& sample) const;

  const model::Profile& profile_;
  model::SourceText sources_;
  std::vector<Position> positions_;
  std::vector<model::Id> marks_;  ///< For each region, the `bench:` region that holds it.
  /// By process and numbered `bench:` region: a stack of it that passed from the harness to the benchmark.
  std::map<std::pair<model::Id, model::Id>, model::Id> called_in_;
  /// By process and entry function: criterion's results, by the time of their end.
  std::map<std::pair<model::Id, model::Id>, std::map<std::uint64_t, model::Id>> results_;
  std::map<std::array<model::Id, 4>, Benchmark> benchmarks_;  ///< By process, entry, mark and result.
};

}  // namespace profrt::transform
