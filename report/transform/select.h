#pragma once

#include <string>
#include <vector>

#include "report/model/profile.h"
#include "report/transform/pattern.h"

namespace profrt::transform {

/// A sample must pass each kind of filter. Of several of one kind, it must match any.
struct Selection {
  std::vector<Pattern> processes;  ///< A number is a pid; anything else is matched against the command.
  std::vector<Pattern> threads;    ///< A number is also a thread id.
  std::vector<Pattern> ignore;
  bool bench = false;
  std::vector<std::string> regions;
  std::vector<std::string> enclosing_regions;  ///< Each is a kind of filter.
  bool outside_regions = false;
  std::vector<std::string> labels;         ///< KEY=VALUE. Each key is a kind of filter.
  std::vector<std::string> absent_labels;  ///< Keys.
  std::vector<std::string> states;         ///< `running`, `ready` or `waiting`.
  std::vector<Pattern> focus;
};

/// Keeps the selected samples and notes the filters in the profile. Throws model::Failure if none is left.
void select(model::Profile& profile, const Selection& selection);

/// Keeps the stacks through a function of exactly that name, cut so that it is the root. Unlike a focus, it is for
/// stacks that have been shaped. Throws model::Failure if there is none.
void keep_under_root(model::Profile& profile, const std::string& name);

/// Sums a heap profile's values into Profile::heap, and then keeps only the weights unless `keeps_values`.
void sum_heap_values(model::Profile& profile, bool keeps_values = false);

/// Tells by their stacks which of the waits on a futex are for a lock, a condition or a thread.
void classify_waits(model::Profile& profile);

/// A pool's threads that did nothing but wait in one place would outweigh those that worked. Leaves them out.
void thin_idle_threads(model::Profile& profile);

}  // namespace profrt::transform
