#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "runtime/os/memory.h"

namespace profrt::sampler {

/// The names that the program gave to generated code, in order. Each goes into the profile at once; this list is for
/// the next file, a forked child's or a later recording's. Zeroed memory is an empty list. Signal-safe.
class GeneratedCode {
 public:
  struct Entry {
    os::AddressRange code;
    std::atomic<std::uint32_t> name;  ///< An id among the functions; written last.
  };

  /// False if the list is full.
  bool add(os::AddressRange code, std::uint32_t name) noexcept {
    const std::uint64_t index = count_.fetch_add(1);
    if (index >= entries_.size()) return false;
    entries_[index].code = code;
    entries_[index].name.store(name, std::memory_order_release);
    return true;
  }

  template <typename Visit>
  void for_each(Visit visit) const noexcept {
    for (std::uint64_t index = 0; index < std::min<std::uint64_t>(count_, entries_.size()); ++index) {
      if (const std::uint32_t name = entries_[index].name.load(std::memory_order_acquire))
        visit(entries_[index].code, name);
    }
  }

  /// Changes whenever an address may have a new name.
  [[nodiscard]] std::uint64_t version() const noexcept { return count_.load(std::memory_order_relaxed); }

 private:
  std::atomic<std::uint64_t> count_{0};
  std::array<Entry, 1 << 17> entries_;
};

}  // namespace profrt::sampler
