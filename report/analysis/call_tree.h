#pragma once

#include <cstdint>
#include <vector>

#include "report/model/profile.h"

namespace profrt::analysis {

using model::Id;
using model::none;

/// The stacks merged by function, whatever their lines: the shape of a flame graph.
struct CallTree {
  struct Node {
    Id parent = none;
    Id function = 0;
    std::uint32_t depth = 0;  ///< 0 for a root.
    std::uint64_t self = 0;
    std::uint64_t total = 0;
    std::uint64_t base_self = 0;
    std::uint64_t base_total = 0;
  };

  /// In preorder, so a node's descendants follow it. Each has weight in the profile or in its base.
  std::vector<Node> nodes;
  /// Some that have weight were too light to be among them.
  bool is_pruned = false;
};

enum class SiblingOrder : std::uint8_t { by_name, heaviest_first };

/// Without the nodes whose total is under `least` on both sides.
[[nodiscard]] CallTree call_tree(const model::Profile& profile, SiblingOrder order, double least = 0);

}  // namespace profrt::analysis
