#pragma once

// A process can hold several copies of the runtime: in the program, in its libraries, and preloaded. One leads. The
// others pass the C API on to it, and their hooks do nothing. They find each other through an ELF note, which needs no
// exported symbol and survives stripping.

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "runtime/arch/registers.h"
#include "runtime/include/profrt.h"

namespace profrt::process {

/// Copies may be of different releases, so members are only ever added, at the end.
struct Api {
  std::size_t size;
  void (*start_from_environment)() noexcept;
  int (*start)(const char* mode, const char* folder) noexcept;
  void (*stop)() noexcept;
  int (*is_recording)() noexcept;
  void (*set_paused)(bool paused) noexcept;
  void (*region_begin)(const char* name) noexcept;
  void (*region_end)() noexcept;
  void (*frame_push)(profrt_frame* frame) noexcept;
  void (*frame_pop)(profrt_frame* frame) noexcept;
  void (*fiber_switch)(profrt_fiber* fiber) noexcept;
  void (*name_code)(const void* start, std::size_t size, const char* name) noexcept;
  void (*heap_alloc)(const void* block, std::size_t size, const arch::CallFrame& caller) noexcept;
  void (*heap_free)(const void* block) noexcept;

  // The leader may lack those that follow. Check its size first.
  void (*iterations)(std::uint64_t count) noexcept;
  // These came together.
  void (*label)(const char* key, const char* value) noexcept;
  profrt_context* (*context_capture)() noexcept;
  void (*context_enter)(profrt_context* context) noexcept;
  void (*context_leave)() noexcept;
  void (*context_release)(profrt_context* context) noexcept;
  void (*fiber_init)(profrt_fiber* fiber) noexcept;
  void (*fiber_destroy)(profrt_fiber* fiber) noexcept;
};

/// What the note points at.
struct Copy {
  const Api* own;
  std::atomic<const Api*> leader;  ///< `own` until there has been an election.
  std::atomic<bool> has_elected;
};

#pragma GCC visibility push(hidden)
extern const Api own_api;
extern "C" constinit Copy profrt_this_copy;
#pragma GCC visibility pop

[[nodiscard]] inline const Api& leader() noexcept { return *profrt_this_copy.leader.load(std::memory_order_relaxed); }

/// At load: follows an earlier copy that cannot be unloaded, so that all share one context while nothing is recorded.
/// Returns whether another copy leads. Makes no system call.
bool follow_lasting_copy() noexcept;

/// Follows the leader if there is one. If not, the first copy that cannot be unloaded leads, since its hooks come
/// first. If all can be, this one leads, and is pinned.
const Api& elect_leader() noexcept;

}  // namespace profrt::process
