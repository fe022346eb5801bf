#pragma once

// Sums by source line.

#include <cstdint>
#include <vector>

#include "report/model/profile.h"
#include "report/model/source_text.h"

namespace profrt::analysis {

using model::Id;
using model::none;

struct LineTotals {
  model::Frame place;  ///< The line, and one of the functions that it is in. The base's, if only the base has it.
  std::uint64_t self = 0;
  std::uint64_t total = 0;
  std::uint64_t base_self = 0;
  bool is_only_in_base = false;
  /// The file differs between the two sides, and the text of one is not known, so its lines cannot be paired.
  bool is_incomparable = false;
};

/// One for each line that a frame is on. A line of the base that an edit has moved is found by its function and its
/// text; one whose text was changed is another line.
[[nodiscard]] std::vector<LineTotals> line_totals(const model::Profile& profile, model::SourceText& text);

}  // namespace profrt::analysis
