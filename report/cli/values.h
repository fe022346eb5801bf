#pragma once

// Options' values, and the defaults that come from the terminal. All throw UsageError for a bad value.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "report/transform/pattern.h"

namespace profrt::cli {

/// Nanoseconds for "1.5", "1.5s", "200ms", "30us", "5ns" or "2m".
[[nodiscard]] std::uint64_t parse_time(std::string_view option, const std::string& text);

/// For "10" or "10%".
[[nodiscard]] double parse_percent(std::string_view option, const std::string& text);

[[nodiscard]] std::vector<transform::Pattern> parse_patterns(std::string_view option,
                                                             const std::vector<std::string>& texts);

/// $COLUMNS, or else the terminal's width if the report goes to one, or else 0.
[[nodiscard]] std::size_t default_width(bool to_terminal);

/// False under $NO_COLOR and on a dumb terminal.
[[nodiscard]] bool terminal_wants_color();

}  // namespace profrt::cli
