#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "report/model/profile.h"

namespace profrt::analysis {

struct LabelTotals {
  std::optional<std::string_view> value;  ///< Nothing for the samples that lack the key.
  std::uint64_t total = 0;
  std::uint64_t waiting = 0;  ///< The part of `total` that was blocked.
  std::uint64_t ready = 0;    ///< The part that had no processor.
  std::uint64_t base_total = 0;
};

/// One for each value of `key` that has weight, the heaviest first. Together they hold every sample once.
[[nodiscard]] std::vector<LabelTotals> label_totals(const model::Profile& profile, std::string_view key);

}  // namespace profrt::analysis
