#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/base/rcu.h"
#include "runtime/context/pool.h"
#include "runtime/os/memory.h"

namespace profrt::stack {

/// The names that the program has given to generated code, whether or not it is being recorded. A name goes into a
/// profile when a sample first lands in its range.
///
/// Protocol: a skip list of ranges that do not overlap. One writer at a time links a finished range from the bottom
/// up, and unlinks from the top down, so readers need no lock. They hold an Rcu::ReadLock, and an unlinked range is
/// freed after a grace period. Zeroed memory is an empty list.
class GeneratedCode {
 public:
  struct Name {
    os::AddressRange code;
    std::uint64_t serial;  ///< Differs for each call of `add`.
    std::string_view text;
  };

  /// Replaces every range that `code` overlaps. False if there is no memory.
  [[nodiscard]] bool add(context::Pool& pool, base::Rcu& readers, os::AddressRange code,
                         std::string_view text) noexcept;

  /// The text lasts as long as the caller's Rcu::ReadLock. Signal-safe.
  [[nodiscard]] std::optional<Name> find(std::uintptr_t address) const noexcept;

  /// Changes whenever an address may have a new name.
  [[nodiscard]] std::uint64_t version() const noexcept { return version_.load(std::memory_order_acquire); }

  /// In the child. A change that was cut short leaves a list that is still in order.
  void after_fork() noexcept { is_locked_ = false; }

 private:
  static constexpr unsigned levels = 12;
  struct Range;
  using Link = std::atomic<Range*>;

  void free_retired(context::Pool& pool, base::Rcu& readers) noexcept;

  std::array<Link, levels> first_{};
  std::atomic<std::uint64_t> version_{0};

  std::atomic<bool> is_locked_{false};  ///< Guards the rest.
  Range* unlinked_ = nullptr;
  Range* in_grace_period_ = nullptr;
  base::Rcu::GracePeriod grace_period_;
};

}  // namespace profrt::stack
