#include <algorithm>

#include "report/languages/languages.h"
#include "report/transform/select.h"

namespace profrt::transform {

void classify_waits(model::Profile& profile) {
  using languages::Trait;
  using model::WaitKind;
  if (std::ranges::none_of(profile.samples, &model::Sample::waiting)) return;
  const std::vector<bool> locks = functions_with(profile, Trait::mutex_wait);
  const std::vector<bool> conditions = functions_with(profile, Trait::condition_wait);
  const std::vector<bool> joins = functions_with(profile, Trait::thread_wait);
  for (model::Sample& sample : profile.samples) {
    if (!sample.waiting || (sample.wait != WaitKind::futex && sample.wait != WaitKind::unknown)) continue;
    // A future is waited for on a condition, so a frame further out knows better. A lock is a lock, whoever takes it.
    model::Id stack = sample.stack;
    for (int frames = 0; stack != model::none && frames < 16; ++frames, stack = profile.stacks[stack].parent) {
      const model::Id function = profile.function_id(stack);
      if (locks[function]) sample.wait = WaitKind::lock;
      if (conditions[function]) sample.wait = WaitKind::condition;
      if (joins[function]) sample.wait = WaitKind::thread;
      if (sample.wait == WaitKind::lock || sample.wait == WaitKind::thread) break;
      if (sample.wait == WaitKind::condition && profile.functions[function].category == model::FrameCategory::user)
        break;
    }
  }
}

}  // namespace profrt::transform
