#pragma once

// Putting the inputs on one timeline, and finding the time range on it.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "report/model/filter.h"
#include "report/model/period.h"

namespace profrt::reading {

/// When something ran, by the calendar.
struct Span {
  std::uint64_t start_unix_ns = 0;
  std::uint64_t duration_ns = 0;
};

struct Timeline {
  std::vector<std::uint64_t> starts;  ///< One for each span. The earliest is 0.
  model::TimeRange range;
  /// If not, time in which nothing ran is left out.
  bool follows_calendar = false;
  std::uint64_t least_duration_ns = 0;
  std::vector<model::Filter> filters;
  std::string miss;  ///< What to say if the range has no sample.
};

/// `extent` is as in Inputs. Throws model::Failure if the period ends before it begins.
[[nodiscard]] Timeline lay_out(std::span<const Span> spans, const model::Period& period,
                               std::optional<model::TimeRange> extent);

/// Cuts a sample of time to what lies in the range, and says whether any does. A wait ends at its sample's time, and
/// may have begun long before.
[[nodiscard]] bool cut_to(model::TimeRange range, model::Sample& sample, std::uint64_t slice_ns);

}  // namespace profrt::reading
