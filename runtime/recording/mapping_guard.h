#pragma once

// Touching a shared mapping raises SIGBUS once somebody has cut the file short. This is the list of the profiles'
// mappings, for the handler of that signal. All of it is signal-safe.

#include <atomic>
#include <cstdint>

#include "runtime/os/memory.h"

namespace profrt::recording {

/// Lists one mapping.
class MappingGuard {
 public:
  void watch(os::AddressRange mapping) noexcept;
  /// Call before the mapping shrinks or goes.
  void shrink(std::uintptr_t end) noexcept;
  void forget() noexcept;

  /// Whether private memory has taken the place of some of the file.
  [[nodiscard]] bool has_faulted() const noexcept {
    return slot_ != nullptr && slot_->has_faulted.load(std::memory_order_relaxed);
  }

  struct Slot {
    std::atomic<std::uintptr_t> low;
    std::atomic<std::uintptr_t> high;
    std::atomic<bool> has_faulted;
  };

 private:
  Slot* slot_ = nullptr;
};

/// If `address` is in a listed mapping, puts private memory in its page's place, so that the write can be retried, and
/// returns true. The recording then goes on in a new chunk.
[[nodiscard]] bool recover_from_fault(std::uintptr_t address) noexcept;

}  // namespace profrt::recording
