#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "report/output/views.h"

namespace profrt::output {
namespace {

using model::Id;

std::string relative(std::uint64_t before, std::uint64_t after) {
  if (before == 0) return "new";
  if (after == 0) return "gone";
  return fmt::format("{:+.1f}%", 100 * (static_cast<double>(after) / static_cast<double>(before) - 1));
}

std::vector<std::string> change_figures(const Figures& figures, std::uint64_t before, std::uint64_t after) {
  return {figures.change(before, after), relative(before, after), figures.weight(before), figures.weight(after)};
}

Row header(const char* title) { return {{"Change", "%", "Before", "After"}, title}; }

}  // namespace

void write_diff(const model::Profile& profile, Page& page) {
  const Figures figures(profile);
  const model::Noise noise(profile);
  const std::uint64_t base_total = total_weight(profile.base->samples);
  page.table(header("Profile"), {{.figures = change_figures(figures, base_total, figures.total()),
                                  .name = "(all)",
                                  .style = figures.change_style(base_total, figures.total())}});

  const std::vector<model::FunctionTotals> before = function_totals(profile, profile.base->samples);
  const std::vector<model::FunctionTotals> after = function_totals(profile, profile.samples);
  const auto list = [&](const char* title, auto field) {
    std::vector<std::uint64_t> changes(after.size());
    for (Id id = 0; id < changes.size(); ++id) {
      const auto [low, high] = std::minmax(before[id].*field, after[id].*field);
      changes[id] = high - low;
    }
    std::vector<Id> order = ranked(changes);
    std::ranges::sort(order, std::greater(), [&](Id id) {
      return std::tuple(!noise.explains(before[id].*field, after[id].*field), changes[id], ~id);
    });
    std::vector<Row> rows;
    for (const Id id : order) {
      rows.push_back(function_row(profile, id, change_figures(figures, before[id].*field, after[id].*field)));
      rows.back().style = figures.change_style(before[id].*field, after[id].*field);
    }
    if (!rows.empty()) page.top_table(header(title), std::move(rows));
    return order.size();
  };
  const std::size_t changed = list("Function, by self", &model::FunctionTotals::self) +
                              list("Function, with its callees", &model::FunctionTotals::total);
  page.blank_line();
  page.paragraph(changed == 0 ? "No function changed." : noise_legend, Style::faint);
}

}  // namespace profrt::output
