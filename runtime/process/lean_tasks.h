#pragma once

// A Lean task runs in the context of its spawner, and is shown under the stack that spawned it.

#include "runtime/context/context.h"
#include "runtime/recording/recording.h"

namespace profrt::process {

/// Hooks the functions that make tasks, if the program has Lean's runtime. It must not have begun to run.
void follow_lean_tasks(recording::Recording& recording) noexcept;

/// Whether that was done.
#pragma GCC visibility push(hidden)
extern constinit bool follows_lean_tasks;
#pragma GCC visibility pop

/// ThreadContext::enter, for the program's own call. That changes a task's regions and labels, but not its spawner.
void enter_keeping_spawner(context::ThreadContext& thread, const context::Context* captured) noexcept;

}  // namespace profrt::process
