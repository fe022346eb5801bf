// A call to a function that is on the stack already returns to that earlier frame, unless the frames in between hold
// the only call of some function, whose total would lose the sample:
//
//   main a a a leaf        ->  main a leaf
//   main a b a b a b leaf  ->  main a b leaf
//   main a b a b a leaf    ->  main a b a leaf

#include "report/analysis/subtrees.h"
#include "report/model/rewriter.h"
#include "report/transform/shape.h"

namespace profrt::transform {

using model::Id;
using model::none;

void fold_recursion(model::Profile& profile) {
  // Folding keeps the set of functions on a stack, so a first call in the old tree is one in the new.
  std::vector<bool> first_call =
      analysis::outermost(profile.stacks, profile.functions.size(), [&](Id id) { return profile.function_id(id); });
  model::FrameInterner frames;
  model::Rewriter rewriter(profile);
  // For each stack, the user's function that a library's time there is charged to.
  std::vector<Id> charged(profile.stacks.size(), none);

  for (Id id = 0; id < profile.stacks.size(); ++id) {
    Id& frame = profile.stacks[id].frame;
    Id parent = rewriter.parent_image(id);
    const bool is_users = profile.function_of(id).category == model::FrameCategory::user;
    charged[id] = is_users ? profile.function_id(id) : parent != none ? charged[parent] : none;
    for (Id at = first_call[id] ? none : parent; at != none; at = rewriter.new_parent(at)) {
      if (profile.function_id(at) == profile.function_id(id) && charged[at] == charged[id]) {
        model::Frame latest = profile.frames[frame];
        latest.inlined = profile.frames[profile.stacks[at].frame].inlined;
        frame = frames.intern(profile.frames, latest);
        parent = rewriter.new_parent(at);
        first_call[id] = first_call[at];
        break;
      }
      if (first_call[at]) break;
    }
    rewriter.keep(id, parent);
  }
  rewriter.finish();
}

}  // namespace profrt::transform
