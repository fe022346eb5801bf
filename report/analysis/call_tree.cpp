#include "report/analysis/call_tree.h"

#include <algorithm>
#include <span>
#include <utility>

#include "report/model/tree_interner.h"

namespace profrt::analysis {
namespace {

/// A node without its weights. Those are added last, since they can be most of the program's memory.
struct Call {
  Id parent;
  Id function;
};

std::vector<Call> merge_by_function(const model::Profile& profile, std::vector<Id>& call_of_stack) {
  std::vector<Call> calls;
  model::TreeInterner<Call, &Call::function> interner;
  calls.reserve(profile.stacks.size());
  call_of_stack.reserve(profile.stacks.size());
  for (const auto [parent, frame] : profile.stacks)
    call_of_stack.push_back(
        interner.intern(calls, {parent == none ? none : call_of_stack[parent], profile.frames[frame].function}));
  return calls;
}

/// For each call, the larger of its totals on the two sides.
std::vector<std::uint64_t> weigh(const model::Profile& profile, std::span<const Call> calls,
                                 std::span<const Id> call_of_stack) {
  const auto totals_of = [&](std::span<const model::Sample> samples) {
    std::vector<std::uint64_t> totals(calls.size());
    for (const model::Sample& sample : samples) totals[call_of_stack[sample.stack]] += sample.weight;
    for (Id id = calls.size(); id-- > 0;) {
      if (calls[id].parent != none) totals[calls[id].parent] += totals[id];
    }
    return totals;
  };
  std::vector<std::uint64_t> weights = totals_of(profile.samples);
  if (profile.base)
    std::ranges::transform(weights, totals_of(profile.base->samples), weights.begin(), std::ranges::max);
  return weights;
}

/// Each call's place in preorder. Those without weight have none.
std::vector<Id> preorder(const model::Profile& profile, std::span<const Call> calls,
                         std::span<const std::uint64_t> weights, SiblingOrder order) {
  std::vector<Id> sizes(calls.size());
  for (Id id = calls.size(); id-- > 0;) {
    if (weights[id] == 0) continue;
    ++sizes[id];
    if (calls[id].parent != none) sizes[calls[id].parent] += sizes[id];
  }
  // Most are only children, and need no sorting.
  std::vector<Id> sorted;
  for (Id id = 0; id < calls.size(); ++id) {
    if (sizes[id] != 0 && (calls[id].parent == none || sizes[calls[id].parent] != sizes[id] + 1)) sorted.push_back(id);
  }
  std::ranges::sort(sorted, [&](Id left, Id right) {
    if (calls[left].parent != calls[right].parent) return calls[left].parent < calls[right].parent;
    if (order == SiblingOrder::heaviest_first && weights[left] != weights[right]) return weights[left] > weights[right];
    const int names =
        profile.functions[calls[left].function].name.compare(profile.functions[calls[right].function].name);
    return names != 0 ? names < 0 : left < right;
  });

  // At first, how many nodes its earlier siblings have.
  std::vector<Id> places(calls.size());
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    const Id before = sorted[i - 1];
    if (calls[before].parent == calls[sorted[i]].parent) places[sorted[i]] = places[before] + sizes[before];
  }
  for (Id id = 0; id < calls.size(); ++id) {
    if (calls[id].parent != none) places[id] += places[calls[id].parent] + 1;
    if (sizes[id] == 0) places[id] = none;
  }
  return places;
}

/// Where a sample of a stack counts.
struct Places {
  std::vector<Id> nodes;        ///< Its own, or else that of its nearest ancestor that has one, or `none`.
  std::vector<bool> is_pruned;  ///< The node is not its own.
};

CallTree shape_of(const model::Profile& profile, SiblingOrder order, double least, Places& of_stacks) {
  CallTree tree;
  const std::vector<Call> calls = merge_by_function(profile, of_stacks.nodes);
  std::vector<std::uint64_t> weights = weigh(profile, calls, of_stacks.nodes);
  for (std::uint64_t& weight : weights) {
    if (static_cast<double>(weight) < least && std::exchange(weight, 0) != 0) tree.is_pruned = true;
  }
  std::vector<Id> places = preorder(profile, calls, std::exchange(weights, {}), order);
  of_stacks.is_pruned.reserve(of_stacks.nodes.size());
  for (const Id call : of_stacks.nodes) of_stacks.is_pruned.push_back(places[call] == none);

  tree.nodes.resize(places.size() - std::ranges::count(places, none));
  for (Id id = 0; id < calls.size(); ++id) {
    const Id parent = calls[id].parent == none ? none : places[calls[id].parent];
    if (places[id] == none) {
      places[id] = parent;
      continue;
    }
    tree.nodes[places[id]] = {
        .parent = parent, .function = calls[id].function, .depth = parent == none ? 0 : tree.nodes[parent].depth + 1};
  }
  for (Id& node : of_stacks.nodes) node = places[node];
  return tree;
}

}  // namespace

CallTree call_tree(const model::Profile& profile, SiblingOrder order, double least) {
  using Node = CallTree::Node;
  Places places;
  CallTree tree = shape_of(profile, order, least, places);
  const auto add = [&](std::span<const model::Sample> samples, std::uint64_t Node::* self,
                       std::uint64_t Node::* total) {
    for (const model::Sample& sample : samples) {
      if (const Id node = places.nodes[sample.stack]; node != none)
        tree.nodes[node].*(places.is_pruned[sample.stack] ? total : self) += sample.weight;
    }
    for (Id id = tree.nodes.size(); id-- > 0;) {
      Node& node = tree.nodes[id];
      node.*total += node.*self;
      if (node.parent != none) tree.nodes[node.parent].*total += node.*total;
    }
  };
  add(profile.samples, &Node::self, &Node::total);
  if (profile.base) add(profile.base->samples, &Node::base_self, &Node::base_total);
  return tree;
}

}  // namespace profrt::analysis
