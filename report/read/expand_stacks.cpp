#include "report/read/expand_stacks.h"

#include <algorithm>
#include <utility>

namespace profrt::reading {
namespace {

using model::Id;
using model::Stack;

/// For each stack, how many the expanded tree has at and below it. 0 if no sample uses it.
std::vector<Id> expanded_sizes(std::span<const Stack> tree, std::span<const Symbolicator::Chain> chains,
                               std::span<const model::Sample> samples) {
  std::vector<bool> is_sampled(tree.size());
  for (const model::Sample& sample : samples) is_sampled[sample.stack] = true;
  std::vector<Id> sizes(tree.size());
  for (Id id = tree.size(); id-- > 0;) {
    if (sizes[id] == 0 && !is_sampled[id]) continue;
    sizes[id] += chains[tree[id].frame].size();
    if (tree[id].parent != none) sizes[tree[id].parent] += sizes[id];
  }
  return sizes;
}

/// In preorder, so that every later pass finds a stack's parent in the processor's caches. So are the samples.
std::vector<Stack> expanded(std::vector<Stack> tree, std::span<const Symbolicator::Chain> chains,
                            std::span<model::Sample> samples) {
  // Once a stack is placed, this is where its next child goes, and its `frame` is its new id.
  std::vector<Id> room = expanded_sizes(tree, chains, samples);
  std::size_t total = 0;
  for (Id id = 0; id < tree.size(); ++id) total += tree[id].parent == none ? room[id] : 0;
  std::vector<Stack> result;
  // Later passes may add one for each sample. Room that is not used costs no memory.
  result.reserve(total + samples.size());
  result.resize(total);
  Id next_root = 0;
  for (Id id = 0; id < tree.size(); ++id) {
    if (room[id] == 0) continue;
    const auto [parent, frame] = tree[id];
    Id& next = parent == none ? next_root : room[parent];
    Id place = std::exchange(next, next + room[id]);
    Id last = parent == none ? none : tree[parent].frame;
    for (const Id link : chains[frame]) {
      result[place] = {last, link};
      last = place++;
    }
    tree[id].frame = last;
    room[id] = place;
  }
  for (model::Sample& sample : samples) sample.stack = tree[sample.stack].frame;
  std::ranges::sort(samples, {}, &model::Sample::stack);
  return result;
}

}  // namespace

void expand_stacks(std::vector<Stack> tree, std::span<const Symbolicator::Chain> chains,
                   std::span<model::Sample> samples, model::Builder& builder) {
  std::vector<Stack> stacks = expanded(std::move(tree), chains, samples);
  if (builder.profile().stacks.empty()) {
    builder.profile().stacks = std::move(stacks);
    return;
  }
  // Each `frame` becomes its stack's id in the builder.
  for (auto& [parent, frame] : stacks) frame = builder.stack(parent == none ? none : stacks[parent].frame, frame);
  for (model::Sample& sample : samples) sample.stack = stacks[sample.stack].frame;
}

}  // namespace profrt::reading
