#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>

#include "runtime/os/elf_image.h"
#include "runtime/os/memory.h"

namespace profrt::unwind {

/// Reads addresses that may be junk, without ever faulting. Inside a range that the caller vouches for it just reads;
/// elsewhere it asks the kernel about each page first. It remembers the answers, so it must not outlive one walk.
/// Signal-safe.
class CheckedMemory {
 public:
  CheckedMemory() = default;
  /// If `may_vanish`, there is no window outside `trusted`, and the kernel copies each word.
  explicit CheckedMemory(os::AddressRange trusted, bool may_vanish = false) noexcept
      : trusted_(trusted), may_vanish_(may_vanish) {}

  [[nodiscard]] os::AddressRange trusted() const noexcept { return trusted_; }

  /// A readable range that holds the `size` bytes at `address`, or an empty one.
  [[nodiscard]] os::AddressRange window(std::uintptr_t address, std::size_t size) noexcept {
    if (trusted_.contains(address, size)) return trusted_;
    return probe(address, size);
  }

  [[nodiscard]] std::optional<std::uintptr_t> word(std::uintptr_t address) noexcept {
    if (trusted_.contains(address, sizeof(std::uintptr_t))) return os::peek(address);
    std::uintptr_t value = 0;
    return copy(&value, address, sizeof value) ? std::optional(value) : std::nullopt;
  }

  [[nodiscard, gnu::noinline]] bool copy(void* to, std::uintptr_t address, std::size_t size) noexcept {
    if (window(address, size).empty()) return may_vanish_ && os::copy_by_kernel(to, address, size);
    std::memcpy(to, reinterpret_cast<const void*>(address), size);
    return true;
  }

  /// As many of the `size` bytes at `address` as can be read. `size` is at most a page.
  [[nodiscard]] os::Bytes bytes(std::uintptr_t address, std::size_t size) noexcept {
    os::AddressRange readable = window(address, size);
    if (readable.empty()) readable = window(address, 1);
    if (readable.empty()) return {};
    return {reinterpret_cast<const std::uint8_t*>(address), std::min(size, readable.high - address)};
  }

 private:
  [[gnu::noinline]] os::AddressRange probe(std::uintptr_t address, std::size_t size) noexcept {
    if (probed_.contains(address, size)) return probed_;
    if (may_vanish_ || !os::is_readable(address, size)) return {};
    const os::AddressRange pages{os::round_down(address, os::page_size()),
                                 os::round_up(address + size, os::page_size())};
    const bool touches = pages.low <= probed_.high && probed_.low <= pages.high;
    probed_ = touches ? os::AddressRange{std::min(pages.low, probed_.low), std::max(pages.high, probed_.high)} : pages;
    return probed_;
  }

  os::AddressRange trusted_;
  os::AddressRange probed_;
  bool may_vanish_ = false;
};

}  // namespace profrt::unwind
