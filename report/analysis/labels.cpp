#include "report/analysis/labels.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "report/model/labels.h"

namespace profrt::analysis {

std::vector<LabelTotals> label_totals(const model::Profile& profile, std::string_view key) {
  std::map<std::optional<std::string_view>, LabelTotals> by_value;
  for (const model::Sample& sample : profile.samples) {
    LabelTotals& totals = by_value[label_value(profile, sample.labels, key)];
    totals.total += sample.weight;
    if (sample.is_blocked()) totals.waiting += sample.weight;
    if (sample.is_ready()) totals.ready += sample.weight;
  }
  if (profile.base) {
    for (const model::Sample& sample : profile.base->samples)
      by_value[label_value(profile, sample.labels, key)].base_total += sample.weight;
  }
  std::vector<LabelTotals> rows;
  for (auto& [value, totals] : by_value) {
    totals.value = value;
    if (totals.total != 0 || totals.base_total != 0) rows.push_back(totals);
  }
  std::ranges::sort(rows, [](const LabelTotals& a, const LabelTotals& b) {
    return std::tie(b.total, b.base_total, a.value) < std::tie(a.total, a.base_total, b.value);
  });
  return rows;
}

}  // namespace profrt::analysis
