#pragma once

// A task runs on a worker's stack, but belongs under the stack that spawned it. A recording's reader gives it both:
//
//   the worker's frames, [spawned by], the spawner's frames, [task], the task's frames
//
// The worker's say what its thread is for. After that, transform::put_tasks_under_spawners cuts them off.

namespace profrt::model {

inline constexpr const char* spawned_by_name = "[spawned by]";
inline constexpr const char* task_name = "[task]";

}  // namespace profrt::model
