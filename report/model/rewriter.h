#pragma once

#include <utility>
#include <vector>

#include "report/model/identities.h"
#include "report/model/profile.h"

namespace profrt::model {

/// Changes a profile's stacks in place, in one pass from parents to children. Until `finish`, each keeps its id and its
/// old parent. Stacks that become alike stay apart until `compact`.
class Rewriter {
 public:
  /// At first every stack is dropped.
  explicit Rewriter(Profile& profile)
      : profile_(profile), links_(profile.stacks.size(), none), is_kept_(links_.size()) {}

  /// Keeps a stack, as called from `parent`: an earlier one that was kept, or `none`.
  void keep(Id id, Id parent) {
    links_[id] = parent;
    is_kept_[id] = true;
  }
  void keep(Id id) { keep(id, parent_image(id)); }
  /// Lets an earlier stack that was kept, or `none`, stand for this one.
  void replace(Id id, Id image) { links_[id] = image; }
  /// A further stack, which is kept.
  Id add(Id parent, Id frame) {
    profile_.stacks.push_back({none, frame});
    links_.push_back(parent);
    is_kept_.push_back(true);
    return links_.size() - 1;
  }

  /// The stack that stands for this one.
  [[nodiscard]] Id image(Id id) const { return is_kept_[id] ? id : links_[id]; }
  [[nodiscard]] Id parent_image(Id id) const {
    const Id parent = profile_.stacks[id].parent;
    return parent == none ? none : image(parent);
  }
  /// Of a stack that was kept.
  [[nodiscard]] Id new_parent(Id id) const { return links_[id]; }

  /// Gives each sample, the base's too, the image of the stack that `choose` returns for it, or drops it for `none`.
  template <typename Choose>
  void finish(Choose choose) {
    for (std::vector<Sample>* samples : all_samples()) {
      for (Sample& sample : *samples) sample.stack = choose(sample);
    }
    finish();
  }
  void finish();

 private:
  [[nodiscard]] std::vector<std::vector<Sample>*> all_samples();

  Profile& profile_;
  std::vector<Id> links_;  ///< The new parent of a stack that is kept, and the image of any other.
  std::vector<bool> is_kept_;
};

/// A pass that would change nothing is worth skipping.
[[nodiscard]] bool is_any_on_a_stack(const Profile& profile, const std::vector<bool>& functions);

/// `classify` of each function.
template <typename Classify>
[[nodiscard]] auto for_functions(const Profile& profile, Classify classify) {
  std::vector<decltype(classify(Function()))> results;
  results.reserve(profile.functions.size());
  for (const Function& function : profile.functions) results.push_back(classify(function));
  return results;
}

}  // namespace profrt::model
