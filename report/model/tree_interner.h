#pragma once

#include <cstdint>
#include <vector>

#include "report/model/interner.h"

namespace profrt::model {

/// An Interner for the nodes of a tree, which are told apart by their `parent` and their `Key`. Parents come first.
///
/// Most nodes in a tree of stacks come right after their parent, and are found there. Only the others are in a hash
/// table, where each look-up misses the processor's caches.
template <typename Node, Id Node::* Key>
class TreeInterner {
 public:
  /// The index of the node equal to `node`, which is appended if there is none. `tree` is the same in every call.
  Id intern(std::vector<Node>& tree, const Node& node) {
    for (; indexed_ < tree.size(); ++indexed_) find_or_note(tree, tree[indexed_]);
    const Id id = place(tree, node);
    if (id == tree.size()) tree.push_back(node);
    return id;
  }

  /// As `intern`, for a tree that is built over older nodes. If the result is the next index, the caller stores the
  /// node.
  Id place(const std::vector<Node>& tree, const Node& node) {
    const Id id = find_or_note(tree, node);
    if (id == indexed_) ++indexed_;
    return id;
  }

 private:
  Id find_or_note(const std::vector<Node>& tree, const Node& node) {
    const auto is_it = [&](Id id) { return tree[id].parent == node.parent && tree[id].*Key == node.*Key; };
    // This wraps to 0 for a root.
    const Id adjacent = node.parent + 1;
    if (adjacent == indexed_ || is_it(adjacent)) return adjacent;
    return others_.find_or_add(mix(mix(0, node.parent), node.*Key), indexed_, is_it);
  }

  HashIndex others_;
  Id indexed_ = 0;
};

}  // namespace profrt::model
