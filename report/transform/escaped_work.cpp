#include "report/transform/escaped_work.h"

#include <algorithm>

#include "report/analysis/totals.h"
#include "report/languages/languages.h"
#include "report/text/numbers.h"

namespace profrt::transform {

using languages::Trait;
using model::Id;
using model::none;

void warn_of_escaped_work(model::Profile& profile, bool are_regions_asked_for) {
  const std::string advice(languages::language_of(profile.language).carrying_advice);
  if (advice.empty() || (profile.regions.empty() && !are_regions_asked_for)) return;
  const std::vector<bool> shares_work = functions_with(profile, Trait::shares_work);
  const std::vector<bool> enters_context = functions_with(profile, Trait::enters_context);
  const std::vector<bool> scheduler = functions_with(profile, Trait::scheduler);

  struct Position {
    bool is_in_pool = false;
    bool has_entered = false;
    bool has_entered_in_pool = false;
    bool is_shared = false;  ///< The work was shared out since a context was last entered.
  };
  std::vector<Position> positions(profile.stacks.size());
  for (Id id = 0; id < positions.size(); ++id) {
    Position& at = positions[id];
    if (profile.stacks[id].parent != none) at = positions[profile.stacks[id].parent];
    const Id function = profile.function_id(id);
    at.is_in_pool |= scheduler[function];
    at.has_entered |= enters_context[function];
    at.has_entered_in_pool |= at.is_in_pool && enters_context[function];
    at.is_shared = (at.is_shared || shares_work[function]) && !enters_context[function];
  }
  std::uint64_t outside = 0;
  std::vector<std::uint64_t> shared(profile.regions.size());
  std::uint64_t total = 0;
  bool is_any_carried = false;
  for (const model::Sample& sample : profile.samples) {
    if (sample.waiting) continue;
    total += sample.weight;
    const Position& at = positions[sample.stack];
    if (sample.region == none && at.is_in_pool) outside += sample.weight;
    if (sample.region != none && at.is_shared && at.has_entered) shared[sample.region] += sample.weight;
    // A guard leaves no frame.
    is_any_carried |= sample.region != none && at.is_in_pool && (at.has_entered_in_pool || !at.has_entered);
  }
  if (outside <= total / 10) return;
  const auto most = std::ranges::max_element(shared);
  if (most != shared.end() && *most >= total / 100) {
    warn(profile.warnings, {model::Warning::Kind::work_left_region,
                            {profile.regions[most - shared.begin()].name, text::percent(outside, total), advice}});
  } else if (are_regions_asked_for && !is_any_carried) {
    // A caller from outside the pool only waits, so its region has no sample to tell it by.
    warn(profile.warnings, {model::Warning::Kind::pool_has_no_region, {text::percent(outside, total), advice}});
  }
}

}  // namespace profrt::transform
