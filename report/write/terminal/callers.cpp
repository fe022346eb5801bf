#include <fmt/format.h>

#include "report/analysis/subtrees.h"
#include "report/text/numbers.h"
#include "report/write/terminal/views.h"

namespace profrt::writing {
namespace {

using model::Id;
using model::none;

/// A loose pattern can match thousands.
constexpr std::size_t most_functions = 5;

/// For each function, the weight of the samples in which it calls `subject` (or is called by it), once a sample.
std::vector<std::uint64_t> neighbours(const model::Profile& profile, Id subject, bool callers) {
  return analysis::totals_by_key(profile, profile.samples, profile.functions.size(), [&](Id id) {
    const Id parent = profile.stacks[id].parent;
    if (parent == none || profile.function_id(callers ? id : parent) != subject) return none;
    return profile.function_id(callers ? parent : id);
  });
}

/// For each function that calls `subject`, the frame from which it does so most.
std::vector<Id> call_sites(const model::Profile& profile, Id subject) {
  std::vector<std::uint64_t> by_frame(profile.frames.size());
  std::vector<Id> sites(profile.functions.size(), none);
  analysis::for_each_subtree(profile, profile.samples, [&](Id id, std::uint64_t weight) {
    const Id parent = profile.stacks[id].parent;
    if (parent == none || profile.function_id(id) != subject) return;
    const Id frame = profile.stacks[parent].frame;
    by_frame[frame] += weight;
    Id& site = sites[profile.function_id(parent)];
    if (site == none || by_frame[frame] > by_frame[site]) site = frame;
  });
  return sites;
}

}  // namespace

void write_callers(const model::Profile& profile, const std::vector<bool>& chosen, Page& page) {
  const Figures figures(profile);
  const std::vector<analysis::FunctionTotals> totals = analysis::function_totals(profile, profile.samples);
  std::vector<std::uint64_t> chosen_totals(totals.size());
  for (Id id = 0; id < totals.size(); ++id) chosen_totals[id] = chosen[id] ? totals[id].total : 0;
  const std::vector<Id> subjects = ranked(chosen_totals);

  for (std::size_t i = 0; i < subjects.size() && i < most_functions; ++i) {
    const Id subject = subjects[i];
    const auto [self, total, waiting, ready] = totals[subject];
    page.table({{"Total", "%", "Self"}, "Function"},
               {function_row(profile, subject, {figures.weight(total), figures.share(total), figures.weight(self)})});
    const std::vector<Id> sites = call_sites(profile, subject);
    for (const bool callers : {true, false}) {
      const std::vector<std::uint64_t> through = neighbours(profile, subject, callers);
      std::vector<Row> rows;
      for (const Id id : ranked(through)) {
        const std::vector shares{figures.weight(through[id]), text::percent(through[id], total)};
        rows.push_back(callers ? frame_row(profile, sites[id], shares) : function_row(profile, id, shares));
      }
      if (!rows.empty()) page.top_table({{"Total", "% of it"}, callers ? "Called by" : "Calls"}, std::move(rows));
    }
  }
  if (subjects.size() <= most_functions) return;
  page.blank_line();
  page.paragraph(fmt::format("{} functions match; these are the hottest. Write ^NAME$ for just one.", subjects.size()),
                 Style::faint);
}

}  // namespace profrt::writing
