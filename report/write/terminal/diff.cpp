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

/// Some samples' weights, by function and in all.
struct Side {
  std::vector<std::uint64_t> self;
  std::vector<std::uint64_t> total;
  std::vector<std::uint64_t> charged;
  std::uint64_t in_libraries = 0;
  std::uint64_t whole = 0;
};

Side side_of(const model::Profile& profile, std::span<const model::Sample> samples) {
  auto [charged, in_libraries] = analysis::user_charges(profile, samples);
  Side side{.charged = std::move(charged), .in_libraries = in_libraries, .whole = analysis::total_weight(samples)};
  for (const analysis::FunctionTotals& totals : analysis::function_totals(profile, samples)) {
    side.self.push_back(totals.self);
    side.total.push_back(totals.total);
  }
  return side;
}

std::uint64_t distance(std::uint64_t a, std::uint64_t b) { return std::max(a, b) - std::min(a, b); }

/// If they do not, the table of the user's functions would repeat the one by self.
bool do_libraries_matter(const Side& before, const Side& after) {
  return before.in_libraries > before.whole / 5 || after.in_libraries > after.whole / 5 ||
         distance(before.in_libraries, after.in_libraries) > distance(before.whole, after.whole) / 5;
}

/// Returns how many functions changed.
std::size_t write_changes(const model::Profile& profile, const char* title, std::span<const std::uint64_t> before,
                          std::span<const std::uint64_t> after, std::span<const std::uint64_t> shared, Page& page) {
  const Figures figures(profile);
  const analysis::Noise noise(profile);
  std::vector<std::uint64_t> changes(after.size());
  std::ranges::transform(before, after, changes.begin(), distance);
  std::vector<Id> order = ranked(changes);
  std::ranges::sort(order, std::greater(), [&](Id id) {
    return std::tuple(!noise.explains(before[id], after[id], shared[id]), changes[id], ~id);
  });
  std::vector<Row> rows;
  for (const Id id : order) {
    rows.push_back(function_row(profile, id, change_figures(figures, before[id], after[id], shared[id])));
    rows.back().style = figures.change_style(before[id], after[id], shared[id]);
  }
  if (!rows.empty()) page.top_table(change_header(title), std::move(rows));
  return order.size();
}

}  // namespace

Row change_header(const char* title) { return {{"Change", "%", "Before", "After"}, title}; }

std::vector<std::string> change_figures(const Figures& figures, std::uint64_t before, std::uint64_t after,
                                        std::uint64_t shared) {
  return {figures.change(before, after, shared), relative(before, after), figures.weight(before),
          figures.weight(after)};
}

void write_total_change(const model::Profile& profile, Page& page) {
  const Figures figures(profile);
  write_benchmarks(profile, figures, page);
  const std::uint64_t base_total = analysis::total_weight(profile.base->samples);
  const std::uint64_t shared = analysis::total_weight(profile.base->shared);
  page.table(change_header("Profile"), {{.figures = change_figures(figures, base_total, figures.total(), shared),
                                         .name = "(all)",
                                         .style = figures.change_style(base_total, figures.total(), shared)}});
}

void write_diff(const model::Profile& profile, Page& page) {
  const Side before = side_of(profile, profile.base->samples);
  const Side after = side_of(profile, profile.samples);
  const Side shared = side_of(profile, profile.base->shared);
  const auto list = [&](const char* title, std::vector<std::uint64_t> Side::* column) {
    return write_changes(profile, title, before.*column, after.*column, shared.*column, page);
  };
  std::size_t changed = list("Function, by self", &Side::self);
  if (do_libraries_matter(before, after)) changed += list("Your function, with the libraries it calls", &Side::charged);
  changed += list("Function, with its callees", &Side::total);
  page.note(changed == 0 ? "No function changed." : noise_legend);
}

}  // namespace profrt::writing
