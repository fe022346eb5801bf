#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "report/read/recording/aliasing/observation.h"

namespace profrt::reading::aliasing {

/// The tree of a window's stacks, cut down to the stacks themselves and the nodes where they part. A group is such a
/// node with all that lies under it. Its index is lower than its parent's, and the last holds everything.
class StackGroups {
 public:
  using Group = std::uint32_t;

  StackGroups(Window window, std::span<const model::Stack> stacks);

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] Group root() const { return static_cast<Group>(nodes_.size() - 1); }
  /// The smallest group that holds an observation of the window.
  [[nodiscard]] Group of(const Observation& observation) const { return by_stack_.at(observation.stack); }
  /// `none` for the root.
  [[nodiscard]] Group parent(Group group) const { return nodes_[group].parent; }
  [[nodiscard]] std::uint32_t stack(Group group) const { return nodes_[group].stack; }
  /// The frame by which a group's stacks leave those of its parent.
  [[nodiscard]] std::uint32_t first_frame(Group group) const { return nodes_[group].first_frame; }

  /// The smallest group that holds both.
  [[nodiscard]] Group common(Group a, Group b) const;
  [[nodiscard]] bool holds(Group outer, Group inner) const { return common(outer, inner) == outer; }
  /// Turns an amount for each group alone into one for the group with all under it.
  void accumulate(std::span<double> amounts) const;

 private:
  struct Node {
    std::uint32_t stack;
    Group parent = none;
    std::uint32_t first_frame = none;
  };

  std::vector<Node> nodes_;
  std::unordered_map<std::uint32_t, Group> by_stack_;
};

}  // namespace profrt::reading::aliasing
