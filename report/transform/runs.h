#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "report/model/profile.h"

namespace profrt::transform {

/// What a profile's samples weigh in each of its runs. It must see them before benchmarks are scaled.
class RunWeights {
 public:
  explicit RunWeights(const model::Profile& profile);

  /// With benchmarks, what each run would have taken for their compared iterations.
  [[nodiscard]] std::vector<double> totals(std::span<const model::ComparedBenchmark> benchmarks) const;

 private:
  struct Part {
    double weight = 0;
    double iterations = 0;
  };

  std::vector<std::map<std::string, Part>> runs_;  ///< By outermost region.
};

/// Makes a base of more or fewer runs weigh as if it had as many as the other side.
void scale_to_same_runs(model::Profile& base, const model::RunTotals& runs);

}  // namespace profrt::transform
