#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "report/model/describe.h"
#include "report/write/terminal/views.h"

namespace profrt::writing {
namespace {

using model::Id;

std::string relative(std::uint64_t before, std::uint64_t after) {
  if (before == 0) return "new";
  if (after == 0) return "gone";
  return fmt::format("{:+.1f}%", 100 * (static_cast<double>(after) / static_cast<double>(before) - 1));
}

/// An iteration can take less than a nanosecond, or make an allocation only now and then.
std::string per_iteration(std::uint64_t weight, double iterations, model::Unit unit) {
  const double each = static_cast<double>(weight) / iterations;
  if (each >= 100) return format_weight(std::llround(each), unit);
  constexpr std::array units{" ns", " B", ""};
  return fmt::format("{:.{}f}{}", each, each < 10 ? 2 : 1, units.at(static_cast<std::size_t>(unit)));
}

void write_benchmarks(const model::Profile& profile, const Figures& figures, Page& page) {
  const analysis::Noise noise(profile);
  std::vector<Row> rows;
  for (const auto& [name, iterations, before, after] : profile.base->benchmarks) {
    const auto each = [&, count = iterations](std::uint64_t weight) {
      return per_iteration(weight, count, unit_of(profile.metric()));
    };
    const std::string change =
        before == after ? "="
                        : fmt::format("{}{}{}", noise.explains(before, after) ? "~ " : "", after > before ? '+' : '-',
                                      each(std::max(before, after) - std::min(before, after)));
    rows.push_back({.figures = {change, relative(before, after), each(before), each(after)},
                    .name = name,
                    .style = figures.change_style(before, after)});
  }
  if (!rows.empty()) page.table(change_header("Benchmark, for one iteration"), rows);
}

}  // namespace

Row change_header(const char* title) { return {{"Change", "%", "Before", "After"}, title}; }

std::vector<std::string> change_figures(const Figures& figures, std::uint64_t before, std::uint64_t after) {
  return {figures.change(before, after), relative(before, after), figures.weight(before), figures.weight(after)};
}

void write_total_change(const model::Profile& profile, Page& page) {
  const Figures figures(profile);
  write_benchmarks(profile, figures, page);
  const std::uint64_t base_total = analysis::total_weight(profile.base->samples);
  page.table(change_header("Profile"), {{.figures = change_figures(figures, base_total, figures.total()),
                                         .name = "(all)",
                                         .style = figures.change_style(base_total, figures.total())}});
}

void write_diff(const model::Profile& profile, Page& page) {
  const Figures figures(profile);
  const analysis::Noise noise(profile);
  const std::vector<analysis::FunctionTotals> before = analysis::function_totals(profile, profile.base->samples);
  const std::vector<analysis::FunctionTotals> after = analysis::function_totals(profile, profile.samples);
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
    if (!rows.empty()) page.top_table(change_header(title), std::move(rows));
    return order.size();
  };
  const std::size_t changed = list("Function, by self", &analysis::FunctionTotals::self) +
                              list("Function, with its callees", &analysis::FunctionTotals::total);
  page.blank_line();
  page.paragraph(changed == 0 ? "No function changed." : noise_legend, Style::faint);
}

}  // namespace profrt::writing
