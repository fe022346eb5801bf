#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "runtime/engines/engine.h"
#include "runtime/engines/heap/held_memory.h"
#include "runtime/engines/heap/hooks_link.h"

namespace profrt::heap {

/// Records sampled allocations and their frees, which come from the hooks of -lprofrt-heap and from the C API.
///
/// Protocol: a thread walks its stack by itself, then takes the one lock for the tables. Those live in pages that the
/// kernel zeroes in a forked child, whose heap profile so starts empty, with the lock free.
class HeapEngine final : public engines::Engine {
 public:
  /// `bind_caller` attaches and binds the calling thread, if it can.
  constexpr HeapEngine(recording::Recorder& recorder, context::Pool& pool, void (*bind_caller)() noexcept) noexcept
      : Engine(format::set_of(format::Mode::heap)), recorder_(recorder), pool_(pool), bind_caller_(bind_caller) {}

  void prepare(recording::Recording& recording) noexcept override;
  void attach(recording::Recording& recording, threads::Thread& thread, bool is_caller) noexcept override;
  void start(recording::Recording& recording, bool may_call_libc) noexcept override;
  void flush(recording::Recording& recording, threads::Thread* caller) noexcept override;
  void detach(recording::Recording& recording, threads::Thread& thread, Occasion occasion) noexcept override;
  void stop(recording::Recording& recording) noexcept override;
  void after_fork() noexcept override;

  /// `prepare` does this too. Done earlier, it lets a recording that starts beside threads see every allocator. Nothing
  /// if the program lacks the hooks.
  std::optional<Coverage> hook_allocators(bool is_late) noexcept;

  /// profrt_heap_alloc and profrt_heap_free.
  void on_reported_allocation(const void* block, std::size_t size, const arch::CallFrame& caller) noexcept;
  void on_reported_free(const void* block) noexcept;

  /// A hook's countdown has run out.
  void on_hooked_allocation(const void* block, std::size_t size, const arch::CallFrame& caller) noexcept;

 private:
  struct Tables;
  struct Allocation;

  [[nodiscard]] bool is_running() const noexcept;
  [[nodiscard]] bool carry_over(recording::Recording& recording) noexcept;
  void on_allocation(const Allocation& allocation) noexcept;
  void record(const Allocation& allocation) noexcept;
  void on_free(const void* block) noexcept;
  void on_failed_realloc(const void* block) noexcept;
  void on_usable_size(const void* block, std::size_t size) noexcept;
  template <typename Work>
  void with_tables(recording::Recording& recording, Work work) noexcept;

  recording::Recorder& recorder_;
  context::Pool& pool_;
  void (*bind_caller_)() noexcept;
  /// Never released, since hooks may be looking at its filter.
  std::atomic<Tables*> tables_{nullptr};
  HooksLink* hooks_ = nullptr;
  HeldMemory held_;
};

}  // namespace profrt::heap
