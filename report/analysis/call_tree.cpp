#include "report/analysis/call_tree.h"

#include <algorithm>

#include "report/model/tree_interner.h"

namespace profrt::analysis {
namespace {

using Node = CallTree::Node;

CallTree merge_by_function(const model::Profile& profile) {
  CallTree tree;
  model::TreeInterner<Node, &Node::function> interner;
  tree.node_of_stack.reserve(profile.stacks.size());
  for (const model::Stack& stack : profile.stacks) {
    const Id parent = stack.parent == none ? none : tree.node_of_stack[stack.parent];
    tree.node_of_stack.push_back(
        interner.intern(tree.nodes, {.parent = parent,
                                     .function = profile.frames[stack.frame].function,
                                     .depth = parent == none ? 0 : tree.nodes[parent].depth + 1}));
  }
  for (const model::Sample& sample : profile.samples)
    tree.nodes[tree.node_of_stack[sample.stack]].self += sample.weight;
  if (profile.base) {
    for (const model::Sample& sample : profile.base->samples) {
      tree.nodes[tree.node_of_stack[sample.stack]].base_self += sample.weight;
    }
  }
  for (std::size_t id = tree.nodes.size(); id-- > 0;) {
    Node& node = tree.nodes[id];
    node.total += node.self;
    node.base_total += node.base_self;
    if (node.parent == none) continue;
    tree.nodes[node.parent].total += node.total;
    tree.nodes[node.parent].base_total += node.base_total;
  }
  return tree;
}

/// Each node's place in preorder. Those without weight have none.
std::vector<Id> preorder(const model::Profile& profile, const std::vector<Node>& nodes, SiblingOrder order,
                         Id& weighted) {
  std::vector<Id> sizes(nodes.size());
  std::vector<Id> sorted;
  for (Id id = nodes.size(); id-- > 0;) {
    if (nodes[id].total == 0 && nodes[id].base_total == 0) continue;
    sorted.push_back(id);
    ++sizes[id];
    if (nodes[id].parent != none) sizes[nodes[id].parent] += sizes[id];
  }
  // Adding one wraps `none` to zero, so that every parent is placed before its children.
  std::ranges::sort(sorted, [&](Id left, Id right) {
    const Node& a = nodes[left];
    const Node& b = nodes[right];
    if (a.parent != b.parent) return a.parent + 1 < b.parent + 1;
    const std::uint64_t a_weight = std::max(a.total, a.base_total);
    const std::uint64_t b_weight = std::max(b.total, b.base_total);
    if (order == SiblingOrder::heaviest_first && a_weight != b_weight) return a_weight > b_weight;
    const int names = profile.functions[a.function].name.compare(profile.functions[b.function].name);
    return names != 0 ? names < 0 : left < right;
  });

  std::vector<Id> places(nodes.size(), none);
  Id parent = none;
  Id next = 0;
  for (const Id id : sorted) {
    if (nodes[id].parent != parent) {
      parent = nodes[id].parent;
      next = places[parent] + 1;
    }
    places[id] = next;
    next += sizes[id];
  }
  weighted = sorted.size();
  return places;
}

}  // namespace

CallTree call_tree(const model::Profile& profile, SiblingOrder order) {
  CallTree tree = merge_by_function(profile);
  Id weighted = 0;
  std::vector<Id> places = preorder(profile, tree.nodes, order, weighted);
  for (Id& node : tree.node_of_stack) node = places[node];
  for (Node& node : tree.nodes) {
    if (node.parent != none) node.parent = places[node.parent];
  }
  // In place: the nodes can be most of the program's memory.
  for (Id id = 0; id < places.size(); ++id) {
    while (places[id] != none && places[id] != id) {
      const Id target = places[id];
      std::swap(tree.nodes[id], tree.nodes[target]);
      std::swap(places[id], places[target]);
    }
  }
  tree.nodes.resize(weighted);
  return tree;
}

}  // namespace profrt::analysis
