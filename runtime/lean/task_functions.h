#pragma once

#include <cstdint>

// NOLINTNEXTLINE(bugprone-macro-parentheses): it takes names.
#define PROFRT_LEAN_TASK_FUNCTIONS(EACH) \
  EACH(lean_task_spawn_core)             \
  EACH(lean_task_map_core)               \
  EACH(lean_task_bind_core)              \
  EACH(lean_task_pure)                   \
  EACH(lean_alloc_object)                \
  EACH(lean_apply_1)                     \
  EACH(lean_dec_ref_cold)

namespace profrt::lean {

/// The addresses of those functions of Lean's runtime that following a task takes. 0 for one that was not found.
struct TaskFunctions {
#define PROFRT_MEMBER(name) std::uintptr_t name;
  PROFRT_LEAN_TASK_FUNCTIONS(PROFRT_MEMBER)
#undef PROFRT_MEMBER
};

/// For a program that holds Lean's runtime and exports none of it. Only a preloaded library has this.
extern "C" [[gnu::weak, gnu::visibility("default")]] void profrt_find_lean_in_program(TaskFunctions& found) noexcept;

}  // namespace profrt::lean
