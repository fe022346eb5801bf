#pragma once

#include "runtime/unwind/checked_memory.h"

namespace profrt::lean {

/// Whose stack is being read.
enum class Owner : std::uint8_t { this_thread, sleeping_thread };

/// Copies from a thread's heap objects, at addresses that may be junk, without ever faulting. It must not outlive one
/// sample. Signal-safe.
class HeapReader {
 public:
  explicit HeapReader(Owner owner) noexcept : memory_({}, owner == Owner::sleeping_thread) {}

  [[nodiscard]] bool copy(void* to, std::uintptr_t address, std::size_t size) noexcept {
    return address % sizeof(std::uintptr_t) == 0 && memory_.copy(to, address, size);
  }

 private:
  unwind::CheckedMemory memory_;
};

}  // namespace profrt::lean
