#pragma once

// Options' values, and the defaults that come from the terminal. All throw UsageError for a bad value.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/model/period.h"
#include "report/transform/pattern.h"

namespace profrt::cli {

/// For "1.5s", "2h", "-10m", "03:12" or an ISO date.
[[nodiscard]] model::Moment parse_moment(std::string_view option, std::string_view text);

/// For "FROM..TO", where either may be left out. Nothing if the text has no two dots.
[[nodiscard]] std::optional<model::Period> parse_period(std::string_view option, std::string_view text);

/// For "10" or "10%".
[[nodiscard]] double parse_percent(std::string_view option, const std::string& text);

[[nodiscard]] std::vector<transform::Pattern> parse_patterns(std::string_view option,
                                                             const std::vector<std::string>& texts);

/// $COLUMNS, or else the terminal's width if the report goes to one, or else 0.
[[nodiscard]] std::size_t default_width(bool to_terminal);

/// False under $NO_COLOR and on a dumb terminal.
[[nodiscard]] bool terminal_wants_color();

}  // namespace profrt::cli
