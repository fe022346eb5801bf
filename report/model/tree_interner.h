#pragma once

#include <cstdint>
#include <vector>

#include "report/model/interner.h"

namespace profrt::model {

/// An Interner for the nodes of a tree, which are told apart by their `parent` and their `Key`. Parents come first.
///
/// Most nodes in a tree of stacks are only children. So the first child is found through its parent, which has just
/// been used, and only the others through a hash table, where each look-up misses the processor's caches.
template <typename Node, Id Node::* Key>
class TreeInterner {
 public:
  /// The index of the node equal to `node`, which is appended if there is none. `tree` is the same in every call.
  Id intern(std::vector<Node>& tree, const Node& node) {
    while (first_children_.size() < tree.size()) {
      find_or_note(tree, tree[first_children_.size()]);
      first_children_.push_back(none);
    }
    const Id id = find_or_note(tree, node);
    if (id == tree.size()) {
      tree.push_back(node);
      first_children_.push_back(none);
    }
    return id;
  }

 private:
  struct Branch {
    Id parent;
    Id key;
    Id node;
  };

  struct BranchIdentity {
    static std::uint64_t hash(const Branch& branch) { return mix(mix(0, branch.parent), branch.key); }
    static bool equal(const Branch& a, const Branch& b) { return a.parent == b.parent && a.key == b.key; }
  };

  /// A node that is not known yet gets the next index.
  Id find_or_note(const std::vector<Node>& tree, const Node& node) {
    const auto next = static_cast<Id>(first_children_.size());
    if (node.parent != none) {
      Id& first = first_children_[node.parent];
      if (first == none) return first = next;
      if (tree[first].*Key == node.*Key) return first;
    }
    const Id branch = branch_index_.intern(branches_, {node.parent, node.*Key, next});
    return branches_[branch].node;
  }

  std::vector<Id> first_children_;
  std::vector<Branch> branches_;  ///< The roots, and all children but the first.
  Interner<Branch, BranchIdentity> branch_index_;
};

}  // namespace profrt::model
