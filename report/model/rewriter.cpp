#include "report/model/rewriter.h"

#include <algorithm>

namespace profrt::model {

std::vector<std::vector<Sample>*> Rewriter::all_samples() {
  if (!profile_.base) return {&profile_.samples};
  return {&profile_.samples, &profile_.base->samples, &profile_.base->shared};
}

/// Each link becomes the new number of its stack's image.
void Rewriter::finish() {
  std::vector<Stack>& stacks = profile_.stacks;
  Id count = 0;
  for (Id id = 0; id < links_.size(); ++id) {
    if (links_[id] != none) links_[id] = links_[links_[id]];
    if (!is_kept_[id]) continue;
    stacks[count] = {links_[id], stacks[id].frame};
    links_[id] = count++;
  }
  stacks.resize(count);
  for (std::vector<Sample>* samples : all_samples()) {
    for (Sample& sample : *samples) sample.stack = sample.stack != none ? links_[sample.stack] : none;
    std::erase_if(*samples, [](const Sample& sample) { return sample.stack == none; });
  }
}

bool is_any_on_a_stack(const Profile& profile, const std::vector<bool>& functions) {
  std::vector<char> frames;
  frames.reserve(profile.frames.size());
  for (const Frame& frame : profile.frames) frames.push_back(functions[frame.function] ? 1 : 0);
  return std::ranges::count(frames, 1) != 0 &&
         std::ranges::any_of(profile.stacks, [&](const Stack& stack) { return frames[stack.frame] != 0; });
}

}  // namespace profrt::model
