#include "report/transform/shape.h"

#include <fmt/format.h>

#include <unordered_map>

#include "report/model/builder.h"
#include "report/model/rewriter.h"
#include "report/model/slicer.h"
#include "report/transform/namesakes.h"
#include "report/transform/select.h"

namespace profrt::transform {
namespace {

using model::Id;
using model::none;
using model::Profile;

void mark_waits(Profile& profile) {
  model::Builder builder(profile);
  const Id waiting = builder.marker(model::waiting_name);
  const Id ready = builder.marker(model::ready_name);
  const auto mark = [&](std::vector<model::Sample>& samples) {
    for (model::Sample& sample : samples) {
      if (sample.waiting) sample.stack = builder.stack(sample.stack, sample.is_ready() ? ready : waiting);
    }
  };
  mark(profile.samples);
  if (profile.base) mark(profile.base->samples);
}

}  // namespace

void label_nameless(Profile& profile) {
  if (!is_any_on_a_stack(profile, for_functions(profile, [](const auto& function) { return function.nameless; })))
    return;
  model::Builder builder(profile);
  std::unordered_map<std::uint64_t, Id> labelled;  // By leader and frame.
  // For each stack, the last real, named function since it entered its module.
  std::vector<Id> leaders(profile.stacks.size(), none);
  for (Id id = 0; id < leaders.size(); ++id) {
    auto& [parent, frame] = profile.stacks[id];
    const model::Function& function = profile.function_of(id);
    if (parent != none && function.module != none && profile.function_of(parent).module == function.module) {
      leaders[id] = leaders[parent];
    }
    if (!function.nameless) {
      if (!profile.frames[frame].inlined) leaders[id] = profile.function_id(id);
    } else if (leaders[id] != none) {
      const auto [known, is_new] = labelled.try_emplace(model::pack(leaders[id], frame));
      if (is_new) {
        model::Function renamed = function;
        renamed.name = fmt::format("{} ({})", profile.functions[leaders[id]].name, function.name);
        renamed.category = profile.functions[leaders[id]].category;
        known->second = builder.frame(
            {.function = builder.function(std::move(renamed)), .location = profile.frames[frame].location});
      }
      frame = known->second;
    }
  }
}

void shape(Profile& profile, const ShapeOptions& options) {
  if (options.full) {
    for (model::Function& function : profile.functions) function.name = function.full_name;
  } else {
    hide_ways_to_steps(profile);
    // A stack that is all start-up keeps its last frame, which must not be one of the runtime's own.
    hide_glue(profile, options.keep_roots);
    if (!options.keep_roots) hide_start_up(profile);
    hide_interpreter(profile);
    hide_schedulers(profile, options.keep_roots);
    label_nameless(profile);
  }
  if (options.just_my_code && options.roots.empty()) charge_to_user(profile, options.keep_roots);
  merge_instances(profile);
  if (!options.full && !options.keep_recursion) fold_recursion(profile);
  // In the order in which the page, which has only shaped stacks, must do these.
  for (const std::string& root : options.roots) keep_under_root(profile, root);
  if (options.just_my_code && !options.roots.empty()) charge_to_user(profile, true);
  if (options.no_inlined) hide_inlined(profile);
  // Only now, since a call from one namesake to another is no recursion.
  if (options.by_name) merge_by_name(profile);
  if (profile.metric() == model::Metric::wall_time) mark_waits(profile);
  compact(profile);
}

}  // namespace profrt::transform
