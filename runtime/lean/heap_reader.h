#pragma once

#include <sys/uio.h>

#include <cstring>

#include "runtime/sys/proc.h"
#include "runtime/unwind/checked_memory.h"

namespace profrt::lean {

/// Whose stack is being read.
enum class Owner : std::uint8_t { this_thread, sleeping_thread };

/// Copies from a thread's heap objects, at addresses that may be junk, without ever faulting. It must not outlive one
/// sample. Signal-safe.
class HeapReader {
 public:
  explicit HeapReader(Owner owner) noexcept : owner_(owner) {}

  [[nodiscard, gnu::noinline]] bool copy(void* to, std::uintptr_t address, std::size_t size) noexcept {
    if (address % sizeof(std::uintptr_t) != 0) return false;
    if (owner_ == Owner::sleeping_thread) {
      // It may wake at any moment and unmap what was readable just before, so the kernel does the copying.
      const iovec local{to, size};
      const iovec remote{reinterpret_cast<void*>(address), size};
      return arch::syscall(SYS_process_vm_readv, sys::thread_id(), &local, 1, &remote, 1, 0) == static_cast<long>(size);
    }
    if (memory_.window(address, size).empty()) return false;
    std::memcpy(to, reinterpret_cast<const void*>(address), size);
    return true;
  }

 private:
  Owner owner_;
  unwind::CheckedMemory memory_;
};

}  // namespace profrt::lean
