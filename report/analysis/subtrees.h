#pragma once

// Sums over the tree of stacks. It can have tens of millions of nodes, so none of these keeps a weight for each.

#include <algorithm>
#include <cstdint>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include "report/model/profile.h"

namespace profrt::analysis {

/// Calls `visit` with each stack, children first, and the weight of the samples that end in it or in one that extends
/// it.
template <typename Visit>
void for_each_subtree(const model::Profile& profile, std::span<const model::Sample> samples, Visit visit) {
  using Weight = std::pair<model::Id, std::uint64_t>;
  std::vector<Weight> own;
  own.reserve(samples.size());
  for (const model::Sample& sample : samples) own.emplace_back(sample.stack, sample.weight);
  std::ranges::sort(own, {}, &Weight::first);

  // Most stacks come right after their parent, and hand their weight straight on. The others leave theirs here.
  std::priority_queue<Weight> for_parents;
  std::uint64_t weight = 0;
  for (model::Id id = profile.stacks.size(); id-- > 0;) {
    for (; !own.empty() && own.back().first == id; own.pop_back()) weight += own.back().second;
    for (; !for_parents.empty() && for_parents.top().first == id; for_parents.pop()) weight += for_parents.top().second;
    visit(id, weight);
    const model::Id parent = profile.stacks[id].parent;
    if (parent + 1 == id || weight == 0) continue;
    if (parent != model::none) for_parents.emplace(parent, weight);
    weight = 0;
  }
}

/// For each stack, whether it has a key that no ancestor has. `key_of` gives a stack's: `none`, or below `key_count`.
template <typename KeyOf>
[[nodiscard]] std::vector<bool> outermost(std::span<const model::Stack> stacks, std::size_t key_count, KeyOf key_of) {
  using model::Id;
  using model::none;
  // Putting each stack right after its parent makes a list in preorder.
  std::vector<Id> next(stacks.size());
  Id at = none;
  for (Id id = 0; id < stacks.size(); ++id)
    next[id] = std::exchange(stacks[id].parent == none ? at : next[stacks[id].parent], id);

  std::vector<bool> result(stacks.size());
  std::vector<std::uint32_t> on_path(key_count + 1);
  std::vector<std::pair<Id, Id>> path;  // Stacks and their keys.
  for (; at != none; at = next[at]) {
    for (; !path.empty() && path.back().first != stacks[at].parent; path.pop_back()) --on_path[path.back().second];
    const Id key = path.emplace_back(at, std::min<Id>(key_of(at), key_count)).second;
    result[at] = on_path[key]++ == 0 && key != key_count;
  }
  return result;
}

/// For each key, the weight of the samples that have it somewhere in their stack. Recursion does not count twice.
template <typename KeyOf>
[[nodiscard]] std::vector<std::uint64_t> totals_by_key(const model::Profile& profile,
                                                       std::span<const model::Sample> samples, std::size_t key_count,
                                                       KeyOf key_of) {
  const std::vector<bool> counts = outermost(profile.stacks, key_count, key_of);
  std::vector<std::uint64_t> totals(key_count);
  for_each_subtree(profile, samples, [&](model::Id id, std::uint64_t weight) {
    if (counts[id]) totals[key_of(id)] += weight;
  });
  return totals;
}

}  // namespace profrt::analysis
