#pragma once

// Making stacks easier to read. No step changes a sample's weight.

#include <string>
#include <vector>

#include "report/model/profile.h"

namespace profrt::transform {

struct ShapeOptions {
  bool full = false;                    ///< Every frame as recorded, under its whole name.
  bool keep_roots = false;              ///< A filter chose them, so they are not hidden.
  bool just_my_code = false;            ///< See charge_to_user.
  bool no_inlined = false;              ///< See hide_inlined.
  std::vector<std::string> roots = {};  ///< For keep_under_root, in turn.
  bool by_name = false;                 ///< For a format that has only names: see merge_by_name.
  bool keep_recursion = false;          ///< So that the line of a recursive call has its total.
};

/// Applies the steps below and marks waits.
void shape(model::Profile& profile, const ShapeOptions& options);

/// Gives a nameless function the name of the one in its module that led to it: `malloc (libc.so.6+0x95a10)`.
void label_nameless(model::Profile& profile);

/// Hides what runs before a thread's own code. A sample that ends there keeps its last frame.
void hide_start_up(model::Profile& profile);

/// Under a declaration, a tactic and a phase of a file that was checked, hides all that only leads up to that phase.
void hide_ways_to_steps(model::Profile& profile);

/// Hides profrt's hooks and a language's glue. Their time goes to their callers.
void hide_glue(model::Profile& profile, bool keep_roots);

/// Hides the native frames of an interpreter next to an interpreted function, which gets their time.
void hide_interpreter(model::Profile& profile);

/// Hides an executor or a thread pool, with all that lies between it and the user's code that it runs.
void hide_schedulers(model::Profile& profile, bool keep_roots);

/// Hides library and runtime frames, so that their time goes to the user's function above them. A sample with no such
/// function keeps its last frame.
void charge_to_user(model::Profile& profile, bool keep_roots);

/// Hides inlined frames, but for a stack's first.
void hide_inlined(model::Profile& profile);

/// Hides the `chosen` functions and what was inlined into them. Their time goes to their callers.
void hide_functions(model::Profile& profile, const std::vector<bool>& chosen);

/// Cuts cycles out of stacks. Each function's self and total weight stay as they were, also with `charge_to_user`, and
/// no call is invented.
void fold_recursion(model::Profile& profile);

}  // namespace profrt::transform
