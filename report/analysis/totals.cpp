#include "report/analysis/totals.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "report/analysis/subtrees.h"

namespace profrt::analysis {
namespace {

/// In a thinned profile, late samples weigh far more than the mean, and so does their error. This is the weight of one
/// observation that nine tenths of the time stay within.
double heavy_quantum(std::span<const model::Sample> samples) {
  std::vector<std::pair<double, std::uint64_t>> quanta;
  std::uint64_t total = 0;
  for (const model::Sample& sample : samples) {
    if (sample.count == 0 || sample.waiting) continue;
    quanta.emplace_back(static_cast<double>(sample.weight) / static_cast<double>(sample.count), sample.weight);
    total += sample.weight;
  }
  std::ranges::sort(quanta, std::greater());
  std::uint64_t heavier = 0;
  for (const auto& [each, weight] : quanta) {
    heavier += weight;
    if (heavier >= total / 10) return each;
  }
  return 0;
}

double quantum(model::Metric metric, const model::ProfileStats& stats, std::span<const model::Sample> samples) {
  if (stats.heap_sample_bytes == 1) return 0;
  if (unit_of(metric) == model::Unit::bytes) return static_cast<double>(stats.heap_sample_bytes);
  std::uint64_t weight = 0;
  std::uint64_t count = 0;
  if (is_heap(metric)) {
    weight = total_weight(samples);
    for (const model::Sample& sample : samples) count += sample.count;
  } else if (stats.thinning > 1) {
    return heavy_quantum(samples);
  } else {
    // Waits are timed, not sampled, so they say nothing about the period.
    weight = stats.sampled() - stats.waiting;
    count = stats.samples - stats.waiting_samples;
  }
  return count == 0 ? 0 : static_cast<double>(weight) / static_cast<double>(count);
}

}  // namespace

std::uint64_t total_weight(std::span<const model::Sample> samples) {
  std::uint64_t total = 0;
  for (const model::Sample& sample : samples) total += sample.weight;
  return total;
}

bool is_wait_marker(const model::Function& function) {
  return function.name == model::waiting_name || function.name == model::ready_name;
}

Id self_stack(const model::Profile& profile, const model::Sample& sample) {
  const Id parent = profile.stacks[sample.stack].parent;
  if (!sample.waiting || parent == none) return sample.stack;
  return is_wait_marker(profile.function_of(sample.stack)) ? parent : sample.stack;
}

std::vector<FunctionTotals> function_totals(const model::Profile& profile, std::span<const model::Sample> samples) {
  std::vector<FunctionTotals> totals(profile.functions.size());
  for (const model::Sample& sample : samples) {
    FunctionTotals& leaf = totals[profile.function_id(self_stack(profile, sample))];
    leaf.self += sample.weight;
    if (sample.is_blocked()) leaf.self_waiting += sample.weight;
    if (sample.is_ready()) leaf.self_ready += sample.weight;
  }
  const std::vector<std::uint64_t> inclusive =
      totals_by_key(profile, samples, totals.size(), [&](Id stack) { return profile.function_id(stack); });
  for (Id id = 0; id < totals.size(); ++id) totals[id].total = inclusive[id];
  return totals;
}

Definition definition_of(const model::Function& function) {
  const std::string_view name = function.owner.empty() ? function.name : function.owner;
  return {name.substr(0, std::min({name.find("::{{closure}}"), name.find("::{closure"), name.find("::{async")})),
          function.file};
}

UserCall UserCalls::operator[](Id stack) const {
  // Most stacks end near the user's code. A table is for libraries that recurse.
  constexpr int most_steps = 64;
  const auto is_users = [&](Id id) { return profile_.function_of(id).category == model::FrameCategory::user; };
  if (table_.empty()) {
    UserCall call{stack, none};
    for (int step = 0; step < most_steps; ++step, call = {profile_.stacks[call.site].parent, call.site}) {
      if (call.site == none) return {};
      if (is_users(call.site)) return call;
    }
    table_.resize(profile_.stacks.size());
    for (Id id = 0; id < table_.size(); ++id) {
      if (const Id parent = profile_.stacks[id].parent; parent != none) table_[id] = table_[parent];
      if (is_users(id)) {
        table_[id] = {id, none};
      } else if (table_[id].site != none && table_[id].callee == none) {
        table_[id].callee = id;
      }
    }
  }
  return table_[stack];
}

UserCharges user_charges(const model::Profile& profile, std::span<const model::Sample> samples) {
  const UserCalls calls(profile);
  UserCharges charges{std::vector<std::uint64_t>(profile.functions.size())};
  for (const model::Sample& sample : samples) {
    const auto [site, callee] = calls[self_stack(profile, sample)];
    if (site == none) continue;
    charges.weights[profile.function_id(site)] += sample.weight;
    if (callee != none) charges.in_libraries += sample.weight;
  }
  return charges;
}

std::vector<std::uint64_t> region_weights(const model::Profile& profile) {
  std::vector<std::uint64_t> weights(profile.regions.size());
  for (const model::Sample& sample : profile.samples) {
    if (sample.region != none) weights[sample.region] += sample.weight;
  }
  for (Id id = weights.size(); id-- > 0;) {
    if (const Id parent = profile.regions[id].parent; parent != none) weights[parent] += weights[id];
  }
  return weights;
}

Noise::Noise(const model::Profile& profile)
    : quantum_before(profile.base ? quantum(profile.metric(), profile.base->stats, profile.base->samples) : 0),
      quantum_after(quantum(profile.metric(), profile.stats(), profile.samples)) {
  if (!profile.base) return;
  is_nested_ = profile.base->is_nested;
  const std::uint64_t whole = total_weight(profile.base->samples);
  most_unshared_ = whole - std::min(whole, total_weight(profile.base->shared));
}

double Noise::margin(std::uint64_t before, std::uint64_t after, std::uint64_t shared) const {
  // Each sample that only the later copy has is something that did happen in between.
  if (is_nested_) return 0;
  shared = std::min({std::max(shared, before - std::min(before, most_unshared_)), before, after});
  // Where blocks only came, or only went, three samples show that as surely as three deviations would.
  if (shared != 0 && shared == std::min(before, after)) return 2.5 * std::max(quantum_before, quantum_after);
  return 3 * std::sqrt(static_cast<double>(before - shared) * quantum_before +
                       static_cast<double>(after - shared) * quantum_after);
}

bool Noise::explains(std::uint64_t before, std::uint64_t after, std::uint64_t shared) const {
  return std::abs(static_cast<double>(after) - static_cast<double>(before)) <= margin(before, after, shared);
}

}  // namespace profrt::analysis
