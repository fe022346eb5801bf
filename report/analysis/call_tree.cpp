#include "report/analysis/call_tree.h"

#include <algorithm>
#include <span>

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

CallTree shape_of(const model::Profile& profile, SiblingOrder order) {
  CallTree tree;
  const std::vector<Call> calls = merge_by_function(profile, tree.node_of_stack);
  const std::vector<Id> places = preorder(profile, calls, weigh(profile, calls, tree.node_of_stack), order);
  for (Id& node : tree.node_of_stack) node = places[node];
  tree.nodes.resize(places.size() - std::ranges::count(places, none));
  for (Id id = 0; id < calls.size(); ++id) {
    if (places[id] == none) continue;
    const Id parent = calls[id].parent == none ? none : places[calls[id].parent];
    tree.nodes[places[id]] = {
        .parent = parent, .function = calls[id].function, .depth = parent == none ? 0 : tree.nodes[parent].depth + 1};
  }
  return tree;
}

}  // namespace

CallTree call_tree(const model::Profile& profile, SiblingOrder order) {
  using Node = CallTree::Node;
  CallTree tree = shape_of(profile, order);
  const auto add = [&](std::span<const model::Sample> samples, std::uint64_t Node::* self,
                       std::uint64_t Node::* total) {
    for (const model::Sample& sample : samples) {
      if (sample.weight != 0) tree.nodes[tree.node_of_stack[sample.stack]].*self += sample.weight;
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
