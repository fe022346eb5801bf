#pragma once

#include <string>

#include "report/model/profile.h"

namespace profrt::writing {

struct Verdict {
  bool is_regression = false;
  std::string words;
};

/// Whether a profile has grown since its base by over `limit_percent`, beyond noise, and where.
[[nodiscard]] Verdict judge_growth(const model::Profile& profile, double limit_percent);

}  // namespace profrt::writing
