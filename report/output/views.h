#pragma once

// The reports for a terminal. Each follows Page::heading.

#include <cstdint>
#include <vector>

#include "report/model/profile.h"
#include "report/output/page.h"

namespace profrt::output {

/// The hottest functions by self and by total weight, then each breakdown that has something to tell.
void write_summary(const model::Profile& profile, Page& page);

enum class Breakdown : std::uint8_t { region, thread, process, module };

/// With `only_if_telling`, a table that would just repeat the total is left out.
void write_breakdown(const model::Profile& profile, Breakdown by, Page& page, bool only_if_telling = false);

/// The call tree, with changes if the profile has a base.
void write_tree(const model::Profile& profile, Page& page);

/// The callers and callees of the `chosen` functions.
void write_callers(const model::Profile& profile, const std::vector<bool>& chosen, Page& page);

/// The hottest source lines, with their text.
void write_lines(const model::Profile& profile, Page& page);

/// What grew and shrank since the profile's base.
void write_diff(const model::Profile& profile, Page& page);

inline constexpr const char* noise_legend = "~ marks a change within sampling noise (three standard deviations).";

}  // namespace profrt::output
