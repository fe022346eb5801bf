#include "report/read/recording/aliasing/stack_groups.h"

#include <map>

namespace profrt::reading::aliasing {

StackGroups::StackGroups(Window window, std::span<const model::Stack> stacks) {
  // Climbs from all stacks at once, always at the node with the highest index, so that a node is reached after all of
  // its children. Keys are one more than the index, which wraps `none` round to come last.
  std::map<std::uint32_t, std::vector<Group>, std::greater<>> arrivals;
  by_stack_.try_emplace(none);
  for (const Observation& observation : window) by_stack_.try_emplace(observation.stack);
  for (const auto& [stack, unused] : by_stack_) arrivals.try_emplace(stack + 1);

  while (!arrivals.empty()) {
    const auto entry = arrivals.extract(arrivals.begin());
    const std::uint32_t stack = entry.key() - 1;
    const auto observed = by_stack_.find(stack);
    const bool is_group = observed != by_stack_.end() || entry.mapped().size() > 1;
    const Group group = is_group ? static_cast<Group>(nodes_.size()) : entry.mapped().front();
    if (is_group) {
      nodes_.push_back({stack});
      for (const Group child : entry.mapped()) nodes_[child].parent = group;
    }
    if (observed != by_stack_.end()) observed->second = group;
    if (stack == none) break;
    nodes_[group].first_frame = stacks[stack].frame;
    arrivals[stacks[stack].parent + 1].push_back(group);
  }
}

StackGroups::Group StackGroups::common(Group a, Group b) const {
  while (a != b) {
    Group& lower = a < b ? a : b;
    lower = parent(lower);
  }
  return a;
}

void StackGroups::accumulate(std::span<double> amounts) const {
  for (Group group = 0; group < root(); ++group) amounts[parent(group)] += amounts[group];
}

}  // namespace profrt::reading::aliasing
