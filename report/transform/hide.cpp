#include <algorithm>

#include "report/languages/languages.h"
#include "report/model/rewriter.h"
#include "report/transform/shape.h"

namespace profrt::transform {
namespace {

using languages::Trait;
using model::FrameCategory;
using model::Function;
using model::Id;
using model::none;
using model::Profile;

/// Drops the last frame of each stack for which `is_hidden` holds. It is asked once for each, parents first.
template <typename IsHidden>
void hide(Profile& profile, IsHidden is_hidden) {
  model::Rewriter rewriter(profile);
  std::vector<bool> shows_code(profile.stacks.size());
  for (Id id = 0; id < profile.stacks.size(); ++id) {
    const Id parent = profile.stacks[id].parent;
    const bool hidden = is_hidden(id);
    hidden ? rewriter.replace(id, rewriter.parent_image(id)) : rewriter.keep(id);
    shows_code[id] = (parent != none && shows_code[parent]) ||
                     (!hidden && profile.function_of(id).category != FrameCategory::marker);
  }
  rewriter.finish([&](const model::Sample& sample) {
    const Id id = sample.stack;
    if (shows_code[id] || profile.function_of(id).category == FrameCategory::marker) return id;
    return rewriter.add(rewriter.image(id), profile.stacks[id].frame);
  });
}

}  // namespace

void hide_functions(Profile& profile, const std::vector<bool>& chosen) {
  std::vector<bool> hidden(profile.stacks.size());
  hide(profile, [&](Id id) -> bool {
    const auto [parent, frame] = profile.stacks[id];
    return hidden[id] =
               chosen[profile.function_id(id)] || (parent != none && hidden[parent] && profile.frames[frame].inlined);
  });
}

void hide_start_up(Profile& profile) {
  const std::vector<bool> start_up = functions_with(profile, Trait::start_up);
  const std::vector<bool> hands_over = functions_with(profile, Trait::hands_over);
  const std::vector<bool> thread_wrapper = functions_with(profile, Trait::thread_wrapper);
  const std::vector<bool> entry_point = functions_with(profile, Trait::entry_point);
  const std::vector<bool> entry_wrapper = functions_with(profile, Trait::entry_wrapper);
  std::vector<bool> known_by_callee(profile.stacks.size());
  for (Id id = 0; id < known_by_callee.size(); ++id) {
    const Id parent = profile.stacks[id].parent;
    if (parent == none) continue;
    const Id caller = profile.function_id(parent);
    const Id callee = profile.function_id(id);
    if ((entry_point[callee] && entry_wrapper[caller] && caller != callee) ||
        (hands_over[callee] && (profile.functions[caller].nameless || entry_point[caller])))
      known_by_callee[parent] = true;
  }
  std::vector<bool> hidden(profile.stacks.size());
  hide(profile, [&](Id id) -> bool {
    const auto [parent, frame] = profile.stacks[id];
    if (parent != none && !hidden[parent]) return false;
    // Rust built with line tables alone gives inlined functions no path to know them by.
    const Function& function = profile.function_of(id);
    const bool pathless = function.category != FrameCategory::user && function.name.find("::") == std::string::npos;
    const bool part_of_caller = parent != none && profile.frames[frame].inlined && pathless;
    const bool wraps_thread = thread_wrapper[profile.function_id(id)] && function.line == 0 &&
                              (parent == none || profile.stacks[parent].parent == none);
    return hidden[id] = known_by_callee[id] || part_of_caller || wraps_thread || start_up[profile.function_id(id)] ||
                        hands_over[profile.function_id(id)];
  });
}

void hide_ways_to_steps(Profile& profile) {
  const std::vector<bool> step = functions_with(profile, Trait::checking_step);
  if (std::ranges::count(step, true) == 0) return;
  const std::vector<bool> begins_step = functions_with(profile, Trait::begins_step);
  model::Rewriter rewriter(profile);
  std::vector<Id> last_step(profile.stacks.size(), none);
  for (Id id = 0; id < last_step.size(); ++id) {
    const Id parent = profile.stacks[id].parent;
    if (parent != none) last_step[id] = last_step[parent];
    const bool starts_over = begins_step[profile.function_id(id)] && last_step[id] != none;
    starts_over ? rewriter.replace(id, last_step[id]) : rewriter.keep(id);
    if (step[profile.function_id(id)]) last_step[id] = rewriter.image(id);
  }
  rewriter.finish();
}

void hide_glue(Profile& profile, bool keep_roots) {
  const auto glue = for_functions(profile, [&](const Function& function) {
    return languages::has_trait(profile, function, Trait::glue) &&
           !languages::has_trait(profile, function, Trait::holds_user_code);
  });
  if (!is_any_on_a_stack(profile, glue)) return;
  std::vector<bool> hidden(profile.stacks.size());
  hide(profile, [&](Id id) -> bool {
    const auto [parent, frame] = profile.stacks[id];
    if (parent == none) return hidden[id] = !keep_roots && glue[profile.function_id(id)];
    const bool part_of_caller =
        profile.frames[frame].inlined && profile.function_of(id).category != FrameCategory::user;
    return hidden[id] = glue[profile.function_id(id)] || (hidden[parent] && part_of_caller);
  });
}

void hide_interpreter(Profile& profile) {
  const std::vector<bool> interpreted = functions_with(profile, Trait::interpreted);
  if (std::ranges::count(interpreted, true) == 0) return;
  const std::vector<bool> machinery = functions_with(profile, Trait::interpreter);

  model::Rewriter rewriter(profile);
  for (Id id = 0; id < profile.stacks.size(); ++id) {
    const Id function = profile.function_id(id);
    Id parent = rewriter.parent_image(id);
    while (interpreted[function] && parent != none && machinery[profile.function_id(parent)]) {
      parent = rewriter.new_parent(parent);
    }
    const bool hidden = machinery[function] && parent != none && interpreted[profile.function_id(parent)];
    hidden ? rewriter.replace(id, parent) : rewriter.keep(id, parent);
  }
  rewriter.finish();
}

void hide_schedulers(Profile& profile, bool keep_roots) {
  const std::vector<bool> scheduler = functions_with(profile, Trait::scheduler);
  if (std::ranges::count(scheduler, true) == 0) return;
  model::Rewriter rewriter(profile);
  // For each stack, the first frame of a scheduler since the last of the user's.
  std::vector<Id> entered(profile.stacks.size(), none);
  for (Id id = 0; id < entered.size(); ++id) {
    const Id parent = profile.stacks[id].parent;
    const Id first = parent != none ? entered[parent] : none;
    const bool is_users = profile.function_of(id).category == FrameCategory::user;
    rewriter.keep(id, rewriter.parent_image(is_users && first != none ? first : id));
    const bool enters = scheduler[profile.function_id(id)] && !(keep_roots && parent == none);
    if (!is_users) entered[id] = first != none ? first : enters ? id : none;
  }
  rewriter.finish();
}

void hide_inlined(Profile& profile) {
  model::Rewriter rewriter(profile);
  for (Id id = 0; id < profile.stacks.size(); ++id) {
    const Id parent = rewriter.parent_image(id);
    parent != none&& profile.frames[profile.stacks[id].frame].inlined ? rewriter.replace(id, parent)
                                                                      : rewriter.keep(id);
  }
  rewriter.finish();
}

void charge_to_user(Profile& profile, bool keep_roots) {
  hide(profile, [&](Id id) {
    const FrameCategory category = profile.function_of(id).category;
    return (category == FrameCategory::library || category == FrameCategory::runtime) &&
           !(keep_roots && profile.stacks[id].parent == none);
  });
}

}  // namespace profrt::transform
