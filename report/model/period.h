#pragma once

// What --from and --to say, before a profile gives it a meaning.

#include <cstdint>
#include <optional>

#include "report/model/sample.h"

namespace profrt::model {

struct Moment {
  enum class Kind : std::uint8_t {
    since_start,
    before_end,
    time_of_day,  ///< Since midnight, by the local clock.
    date,         ///< Unix time.
  };

  Kind kind = Kind::since_start;
  std::uint64_t ns = 0;
};

struct Period {
  std::optional<Moment> from;
  std::optional<Moment> to;

  /// Whether it needs a timeline from which no idle time is left out.
  [[nodiscard]] bool needs_calendar() const {
    const auto needs = [](const std::optional<Moment>& end) { return end && end->kind != Moment::Kind::since_start; };
    return needs(from) || needs(to);
  }
};

/// The period in the same times as `extent`, which is when something was recorded. They are Unix times if it
/// `needs_calendar`. A time of day is the latest in `extent`, or else the nearest; for `to`, the first after `from`.
[[nodiscard]] TimeRange resolve(const Period& period, TimeRange extent);

}  // namespace profrt::model
