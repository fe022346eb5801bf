#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <new>

#include "runtime/signals/alternate_stack.h"
#include "runtime/signals/virtual_mask.h"
#include "runtime/threads/thread_info.h"

namespace profrt::threads {

struct ThreadLocal;

/// What the runtime keeps for a thread from the first recording that meets it until its end.
struct Thread {
  /// User-provided, so that the engines' slots are not zeroed and stay out of resident memory.
  Thread() noexcept {}  // NOLINT(modernize-use-equals-default)

  /// Its place in the registry. The lowest free one is taken, so there were at least as many threads when it started.
  std::uint32_t index = 0;
  ThreadInfo info;
  /// Null while the thread is known only from /proc.
  std::atomic<ThreadLocal*> local{nullptr};
  /// The recording's engines have their state in the slots. Changed under the lock of the thread's entry.
  std::atomic<bool> is_attached{false};
  /// A profile may have a record of it, and then needs its last name.
  std::atomic<bool> is_listed{false};
  /// Time that it was ready but had no processor. The wall-clock engine adds to it; the next CPU sample takes it.
  std::atomic<std::uint64_t> run_queue_ns{0};

  // Only the thread itself touches these two, once it is bound: see ThreadLocal::thread.
  signals::VirtualMask mask;
  signals::AlternateStack signal_stack;

  /// The stack that the handler runs on. It lies just below this object.
  static constexpr std::size_t own_stack_size = 128 << 10;
  [[nodiscard]] os::AddressRange own_stack() const noexcept {
    const auto top = reinterpret_cast<std::uintptr_t>(this);
    return {top - own_stack_size, top};
  }

  /// An engine's state for this thread. `State::mode` picks the slot.
  template <typename State>
  State& emplace() noexcept {
    static_assert(sizeof(State) <= sizeof(Slot) && static_cast<std::size_t>(State::mode) < slot_count);
    return *new (&slots_[static_cast<std::size_t>(State::mode)]) State;
  }
  template <typename State>
  [[nodiscard]] State& get() noexcept {
    return *std::launder(reinterpret_cast<State*>(&slots_[static_cast<std::size_t>(State::mode)]));
  }

 private:
  static constexpr std::size_t slot_count = 4;
  struct alignas(64) Slot {
    unsigned char bytes[16 << 10];
  };

  std::array<Slot, slot_count> slots_;
};

}  // namespace profrt::threads
