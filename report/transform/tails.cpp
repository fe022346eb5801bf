#include "report/transform/tails.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace profrt::transform {
namespace {

constexpr std::size_t longest = 64;
constexpr std::size_t longest_with_repeats = longest / 2;

}  // namespace

using model::Id;
using model::none;

Tails::Tails(const model::Profile& profile) : profile_(profile), tail_of_stack_(profile.stacks.size(), none) {
  // Lines make no difference.
  std::map<std::tuple<Id, bool, symbolize::InstructionRole>, Id> first_frames;
  std::vector<Id> alike;
  alike.reserve(profile.frames.size());
  for (const model::Frame& frame : profile.frames)
    alike.push_back(first_frames.try_emplace({frame.function, frame.inlined, frame.role}, alike.size()).first->second);

  model::StackInterner interner;
  for (Id id = 0; id < profile.stacks.size(); ++id) {
    const auto [parent, frame] = profile.stacks[id];
    if (parent == none || profile.function_of(id).category == model::FrameCategory::user) continue;
    if (of(parent) != none || profile.function_of(parent).category == model::FrameCategory::user)
      tail_of_stack_[id] = extend(of(parent), alike[frame], interner);
  }
}

Id Tails::extend(Id tail, Id frame, model::StackInterner& interner) {
  const std::uint32_t depth = tail == none ? 0 : ends_[tail].depth + 1;
  bool is_repeat = false;
  if (depth >= longest_with_repeats) {
    bool drops_only_repeats = true;
    for (Id at = tail; at != none && !is_repeat && depth - ends_[at].depth < longest; at = tails_[at].parent) {
      is_repeat = tails_[at].frame == frame;
      if (is_repeat && drops_only_repeats) return at;
      drops_only_repeats &= ends_[at].can_be_dropped;
    }
  }
  const Id id = interner.intern(tails_, {tail, frame});
  if (id == ends_.size()) ends_.push_back({depth, is_repeat});
  return id;
}

std::vector<Id> Tails::frames(Id tail) const {
  std::vector<Id> path;
  for (; tail != none && path.size() < longest; tail = tails_[tail].parent) path.push_back(tails_[tail].frame);
  std::ranges::reverse(path);
  return path;
}

std::string Tails::text(Id tail) const {
  std::string words;
  for (const Id id : frames(tail)) {
    const model::Frame& frame = profile_.frames[id];
    words.append(frame.inlined ? "\t" : "\n").append(profile_.functions[frame.function].name);
  }
  if (profile_.frames[tails_[tail].frame].role == symbolize::InstructionRole::after_atomic_count) words += "\n[atomic]";
  return words;
}

}  // namespace profrt::transform
