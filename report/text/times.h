#pragma once

// Lengths of time and dates, as people write them.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace profrt::text {

/// Nanoseconds for "1.5", "1.5s", "200ms", "30us", "5ns", "2m", "2h", "1d" or "1h30m".
[[nodiscard]] std::optional<std::uint64_t> parse_duration(std::string_view text);

/// Nanoseconds since midnight for "03:12" or "3:12:05.25".
[[nodiscard]] std::optional<std::uint64_t> parse_time_of_day(std::string_view text);

/// Unix nanoseconds for "2027-01-31", "2027-01-31 03:12" or "2027-01-31T03:12:05.25+01:00". With no zone, it is local.
[[nodiscard]] std::optional<std::uint64_t> parse_date(std::string_view text);

/// "2027-01-31 03:12:05", by the local clock.
[[nodiscard]] std::string date(std::uint64_t unix_ns);

}  // namespace profrt::text
