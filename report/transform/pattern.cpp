#include "report/transform/pattern.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "report/analysis/totals.h"
#include "report/model/rewriter.h"
#include "report/text/printable.h"

namespace profrt::transform {
namespace {

constexpr std::size_t most_suggestions = 5;
constexpr std::size_t longest_compared = 100;

/// The fewest edits that make `wanted` a part of `name`, whatever the case.
std::size_t edits_to_occur(std::string_view wanted, std::string_view name) {
  std::vector<std::size_t> edits(wanted.size() + 1);
  std::iota(edits.begin(), edits.end(), 0);
  std::size_t fewest = wanted.size();
  for (const unsigned char letter : name) {
    std::size_t diagonal = 0;
    for (std::size_t i = 1; i < edits.size(); ++i) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(wanted[i - 1]));
      diagonal = std::exchange(edits[i], std::min({edits[i] + 1, edits[i - 1] + 1, diagonal + (same ? 0 : 1)}));
    }
    fewest = std::min(fewest, edits.back());
  }
  return fewest;
}

}  // namespace

Pattern::Pattern(const std::string& text) : regex_(std::make_shared<RE2>(text, RE2::Quiet)) {
  if (regex_->ok()) return;
  throw std::invalid_argument(
      fmt::format("'{}' is not a regular expression ({}). Put \\ before ( ) [ ] * + or ? to mean it literally.", text,
                  regex_->error()));
}

const std::string& Pattern::text() const { return regex_->pattern(); }

bool Pattern::matches(const std::string& name) const { return name == text() || RE2::PartialMatch(name, *regex_); }

std::vector<bool> Pattern::match_functions(const model::Profile& profile) const {
  using model::Function;
  // As a regular expression, `[unsampled]` would match nearly every name.
  if (text() == model::unsampled_name || text() == model::loading_name || text().starts_with("[incomplete:") ||
      text() == model::omitted_name || text() == model::unplaced_name) {
    return for_functions(profile, [&](const Function& function) { return function.name == text(); });
  }
  std::vector<bool> found = for_functions(profile, [&](const Function& function) { return matches(function.name); });
  if (std::ranges::count(found, true) > 0) return found;
  return for_functions(profile, [&](const Function& function) { return matches(function.full_name); });
}

std::string no_match(std::string_view option, std::string_view wanted, std::string_view noun,
                     std::span<const std::string> names) {
  std::string letters(wanted.substr(0, longest_compared));
  std::erase_if(letters, [](char letter) { return std::string_view("^$\\*").find(letter) != std::string_view::npos; });
  std::vector<std::pair<std::size_t, std::size_t>> ranked;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::size_t edits = edits_to_occur(letters, names[i]);
    if (edits <= (letters.size() + 1) / 3) ranked.emplace_back(edits, i);
  }
  std::ranges::sort(ranked);
  const bool near = !ranked.empty();
  for (std::size_t i = 0; !near && i < names.size(); ++i) ranked.emplace_back(0, i);

  std::vector<std::string> shown;
  for (const auto& [edits, i] : ranked) {
    std::string name = text::fit(names[i], longest_compared);
    if (!name.empty() && std::ranges::count(shown, name) == 0) shown.push_back(std::move(name));
    if (shown.size() == most_suggestions) break;
  }
  std::string message = fmt::format("{} '{}' matches no {}.", option, text::printable(wanted), noun);
  if (shown.empty()) return message;
  return fmt::format("{}\n  {}: {}", message, near ? "Did you mean" : "The profile has", fmt::join(shown, ", "));
}

std::string no_function_matches(std::string_view option, const Pattern& pattern, const model::Profile& profile) {
  const std::vector<analysis::FunctionTotals> totals = analysis::function_totals(profile, profile.samples);
  std::vector<model::Id> order(totals.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(),
                    [&](model::Id id) { return std::tuple(totals[id].self, totals[id].total, ~id); });
  std::vector<std::string> names;
  names.reserve(order.size());
  for (const model::Id id : order) names.push_back(profile.functions[id].name);
  return no_match(option, pattern.text(), "function that was sampled", names);
}

}  // namespace profrt::transform
