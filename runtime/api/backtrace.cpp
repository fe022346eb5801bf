// profrt_backtrace, past its entry in arch/entry.S.

#include <new>

#include "runtime/libc/process.h"
#include "runtime/process/state.h"
#include "runtime/unwind/walker.h"

namespace profrt::process {

/// A Trace for one walk at a time. A thread keeps coming back to the same slot, so the previous walk is its own; if it
/// is another's, checking it merely fails. No thread owns a slot, so nothing has to be freed when one ends.
struct alignas(64) BacktraceSlot {
  std::atomic<bool> is_taken;
  unwind::Trace* trace;
};

namespace {

[[PROFRT_SIGNAL_SAFE_TLS]] constinit thread_local BacktraceSlot* own_slot = nullptr;
constinit std::array<BacktraceSlot, 256> slots{};
constinit std::atomic<std::size_t> next_slot{0};

/// For a thread's first walk, and for one in a signal handler that interrupted another.
[[gnu::noinline]] BacktraceSlot* take_other_slot() noexcept {
  if (!this_thread.stacks.bounds.has_top()) this_thread.stacks.find_top(state.recorder.shared.code.initial_sp);
  for (std::size_t tries = 0; tries < slots.size(); ++tries) {
    BacktraceSlot& slot = slots[next_slot.fetch_add(1, std::memory_order_relaxed) % slots.size()];
    if (slot.is_taken.exchange(true, std::memory_order_acquire)) continue;
    if (slot.trace == nullptr) {
      if (void* memory = os::allocate(sizeof(unwind::Trace))) slot.trace = new (memory) unwind::Trace;
    }
    if (slot.trace != nullptr) return own_slot = &slot;
    slot.is_taken.store(false, std::memory_order_release);
    break;
  }
  return nullptr;
}

[[gnu::always_inline]] inline void copy_out(std::span<const unwind::CodeAddress> frames, void** out) noexcept {
  using Pair [[gnu::vector_size(16)]] = std::uintptr_t;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < frames.size() / 2; ++i) {
    const Pair addresses =
        os::peek<Pair>(reinterpret_cast<std::uintptr_t>(&frames[2 * i])) & ~unwind::RuleCache::exact_key;
    __builtin_memcpy(&out[2 * i], &addresses, sizeof addresses);
  }
  if (!frames.empty()) out[frames.size() - 1] = reinterpret_cast<void*>(frames.back().address());
}

}  // namespace

extern "C" int profrt_backtrace_from(void** frames, int capacity, const arch::CallFrame& caller) noexcept {
  if (capacity <= 0) return 0;
  BacktraceSlot* slot = own_slot;
  if (slot == nullptr || slot->is_taken.exchange(true, std::memory_order_acquire)) [[unlikely]] {
    slot = take_other_slot();
    if (slot == nullptr) return 0;
  }

  const arch::UncheckedTags unchecked;
  const std::size_t most = std::min(static_cast<std::size_t>(capacity), unwind::whole_depth_limit);
  const os::AddressRange stack = this_thread.stacks.stack_around(caller.caller_sp());
  unwind::walk(*slot->trace, state.recorder.shared.code.environment(), stack, caller, most);
  const std::size_t count = std::min(slot->trace->frames().size(), most);
  copy_out(slot->trace->frames().first(count), frames);
  slot->is_taken.store(false, std::memory_order_release);
  return static_cast<int>(count);
}

}  // namespace profrt::process
