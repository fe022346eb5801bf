#pragma once

#include <utility>
#include <vector>

#include "report/model/identities.h"
#include "report/model/profile.h"

namespace profrt::model {

/// Replaces a profile's stacks with others, in one pass from parents to children. The profile keeps its old stacks
/// until `finish`.
class Rewriter {
 public:
  explicit Rewriter(Profile& profile) : image(profile.stacks.size(), none), profile_(profile) {
    // Growing would hold a third copy for a moment. Room that is not used costs no memory.
    stacks_.reserve(profile.stacks.size());
  }

  /// The new stack that is `frame` called from the new stack `parent`.
  Id push(Id parent, Id frame) { return interner_.intern(stacks_, {parent, frame}); }

  [[nodiscard]] const Stack& new_stack(Id id) const { return stacks_[id]; }

  [[nodiscard]] Id parent_image(Id old) const {
    const Id parent = profile_.stacks[old].parent;
    return parent == none ? none : image[parent];
  }

  /// Gives each sample, the base's too, the new stack that `choose` returns for it, or drops it for `none`.
  template <typename Choose>
  void finish(Choose choose) {
    const auto move = [&](std::vector<Sample>& samples) {
      for (Sample& sample : samples) sample.stack = choose(sample);
      std::erase_if(samples, [](const Sample& sample) { return sample.stack == none; });
    };
    move(profile_.samples);
    if (profile_.base) {
      move(profile_.base->samples);
      move(profile_.base->shared);
    }
    profile_.stacks = std::move(stacks_);
  }

  void finish() {
    finish([&](const Sample& sample) { return image[sample.stack]; });
  }

  /// For each old stack, the new one that stands for it. The caller fills it in.
  std::vector<Id> image;

 private:
  Profile& profile_;
  std::vector<Stack> stacks_;
  StackInterner interner_;
};

/// `classify` of each function.
template <typename Classify>
[[nodiscard]] auto for_functions(const Profile& profile, Classify classify) {
  std::vector<decltype(classify(Function()))> results;
  results.reserve(profile.functions.size());
  for (const Function& function : profile.functions) results.push_back(classify(function));
  return results;
}

}  // namespace profrt::model
