// A call to a function that is on the stack already returns to that earlier frame, unless the frames in between hold
// the only call of some function, whose total would lose the sample:
//
//   main a a a leaf        ->  main a leaf
//   main a b a b a b leaf  ->  main a b leaf
//   main a b a b a leaf    ->  main a b a leaf

#include "report/analysis/totals.h"
#include "report/model/rewriter.h"
#include "report/transform/shape.h"

namespace profrt::transform {

using model::Id;
using model::none;

void fold_recursion(model::Profile& profile) {
  // Folding keeps the set of functions on a stack, so a first call in the old tree is one in the new.
  const std::vector<bool> first_call = analysis::outermost_calls(profile);
  std::vector<bool> new_first_call;
  model::FrameInterner frames;
  model::Rewriter rewriter(profile);

  for (Id id = 0; id < profile.stacks.size(); ++id) {
    Id frame = profile.stacks[id].frame;
    Id parent = rewriter.parent_image(id);
    bool first = first_call[id];
    for (Id at = first ? none : parent; at != none; at = rewriter.new_stack(at).parent) {
      const model::Frame earlier = profile.frames[rewriter.new_stack(at).frame];
      if (earlier.function == profile.frames[frame].function) {
        model::Frame latest = profile.frames[frame];
        latest.inlined = earlier.inlined;
        frame = frames.intern(profile.frames, latest);
        parent = rewriter.new_stack(at).parent;
        first = new_first_call[at];
        break;
      }
      if (new_first_call[at]) break;
    }
    rewriter.image[id] = rewriter.push(parent, frame);
    if (rewriter.image[id] == new_first_call.size()) new_first_call.push_back(first);
  }
  rewriter.finish();
}

}  // namespace profrt::transform
