#pragma once

// The reports for a terminal. Each follows Page::heading.

#include <cstdint>
#include <string>
#include <vector>

#include "report/model/profile.h"
#include "report/write/terminal/page.h"
#include "symbolize/symbolizer.h"

namespace profrt::writing {

/// The user's hottest lines, the hottest functions by self and by total weight, then each breakdown that has something
/// to tell.
void write_summary(const model::Profile& profile, Page& page);

/// For a file that was checked, time by declaration, tactic and phase. False for any other profile.
bool write_declarations(const model::Profile& profile, Page& page);

/// The largest findings in brief; all in full; and those that came or went since the base.
void write_largest_findings(const model::Profile& profile, Page& page);
void write_findings(const model::Profile& profile, Page& page);
void write_changed_findings(const model::Profile& profile, Page& page);

enum class Breakdown : std::uint8_t { region, thread, process, module, state };

/// With `only_if_telling`, a table that would just repeat the total is left out.
void write_breakdown(const model::Profile& profile, Breakdown by, Page& page, bool only_if_telling = false);

/// Totals by the values of a label, with changes if the profile has a base.
void write_label_breakdown(const model::Profile& profile, const std::string& key, Page& page);

/// The call tree, with changes if the profile has a base.
void write_tree(const model::Profile& profile, Page& page);

/// The callers and callees of the `chosen` functions.
void write_callers(const model::Profile& profile, const std::vector<bool>& chosen, Page& page);

/// The source of the hottest of the `chosen` functions, each with its loops and closures. With `symbols`, which says
/// where to find their files, also their instructions.
void write_annotations(const model::Profile& profile, const std::vector<bool>& chosen,
                       const symbolize::Options* symbols, Page& page);

/// The hottest source lines, with their text. With a base, those that changed most.
void write_lines(const model::Profile& profile, Page& page);

/// How the whole changed since the profile's base, and each benchmark.
void write_total_change(const model::Profile& profile, Page& page);

/// The functions that grew and shrank since the base.
void write_diff(const model::Profile& profile, Page& page);

/// The columns of a table of changes.
[[nodiscard]] Row change_header(const char* title);
[[nodiscard]] std::vector<std::string> change_figures(const Figures& figures, std::uint64_t before, std::uint64_t after,
                                                      std::uint64_t shared = 0);

inline constexpr const char* noise_legend = "~ marks a change within sampling noise (three standard deviations).";

}  // namespace profrt::writing
