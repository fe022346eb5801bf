#pragma once

// Memory without malloc. All of it is signal-safe.

#include <sys/mman.h>
#include <sys/uio.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>

#include "runtime/arch/cpu.h"
#include "runtime/arch/registers.h"
#include "runtime/os/syscall.h"

namespace profrt::os {

[[nodiscard]] constexpr std::uintptr_t round_down(std::uintptr_t value, std::uintptr_t step) noexcept {
  return value & ~(step - 1);
}

[[nodiscard]] constexpr std::uintptr_t round_up(std::uintptr_t value, std::uintptr_t step) noexcept {
  return round_down(value + step - 1, step);
}

/// It is the kernel's choice, and so not known at build time.
[[nodiscard, gnu::const]] std::uintptr_t page_size() noexcept;

/// Half-open.
struct AddressRange {
  std::uintptr_t low = 0;
  std::uintptr_t high = 0;

  [[nodiscard]] bool contains(std::uintptr_t address) const noexcept { return address >= low && address < high; }
  [[nodiscard]] bool contains(std::uintptr_t address, std::size_t size) const noexcept {
    return contains(address) && size <= high - address;
  }
  [[nodiscard]] bool empty() const noexcept { return low >= high; }
};

[[nodiscard]] inline void* map_or_null(std::size_t size, int protection, int flags, int descriptor) noexcept {
  const long result = os::syscall(SYS_mmap, nullptr, size, protection, flags, descriptor, 0);
  return result < 0 ? nullptr : reinterpret_cast<void*>(result);
}

/// Zeroed pages that take no memory until they are touched, or null.
[[nodiscard]] void* allocate(std::size_t size) noexcept;
/// Unmaps any pages, or does nothing for null.
void release(void* pages, std::size_t size) noexcept;

/// So that a host's mlockall can leave out what `allocate` gave: the lowest such mapping that overlaps `range`, cut to
/// fit; empty, at the end of `range`, if there is none. Only a few hundred large ones are known.
[[nodiscard]] AddressRange first_own_mapping_in(AddressRange range) noexcept;
/// Call after the host's mlockall with MCL_FUTURE, so that `allocate` still gives pages that are not locked.
void note_that_new_memory_is_locked() noexcept;

/// Whether the page that holds `address` can be read, found out without a fault: the kernel copies a signal set in
/// before it rejects the invalid operation.
[[nodiscard]] inline bool is_readable(std::uintptr_t address) noexcept {
  const std::uintptr_t page = round_down(address, page_size());
  return page != 0 && os::syscall(SYS_rt_sigprocmask, ~0, page, nullptr, 8) == -EINVAL;
}

/// The same for a range of any size.
[[nodiscard]] inline bool is_readable(std::uintptr_t address, std::size_t size) noexcept {
  if (address + size < address) return false;
  for (auto page = round_down(address, page_size()); page < address + size; page += page_size()) {
    if (!is_readable(page)) return false;
  }
  return true;
}

/// Copies from memory that another thread may unmap at any moment. Returns whether all of it was there.
[[nodiscard, gnu::noinline]] inline bool copy_by_kernel(void* to, std::uintptr_t address, std::size_t size) noexcept {
  const iovec local{to, size};
  const iovec remote{reinterpret_cast<void*>(address), size};
  return os::syscall(SYS_process_vm_readv, os::syscall(SYS_gettid), &local, 1, &remote, 1, 0) ==
         static_cast<long>(size);
}

/// Reads memory that the caller knows to be readable. It may belong to anyone, so sanitizers must not judge it.
template <typename T = std::uintptr_t>
[[nodiscard, gnu::always_inline]] inline T peek(std::uintptr_t address) noexcept {
  T value;
  __builtin_memcpy(&value, reinterpret_cast<const void*>(address), sizeof value);
  return value;
}

}  // namespace profrt::os
