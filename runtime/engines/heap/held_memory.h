#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/recording/chunk.h"

namespace profrt::heap {

/// What the kernel says that the process holds. The report compares it with the heap, to notice an allocator that no
/// hook sees. Signal-safe.
class HeldMemory {
 public:
  /// Later figures are the growth from now.
  void begin() noexcept;
  /// Once an allocation has been left out on purpose, the heap no longer explains what is held.
  void end() noexcept { has_ended_.store(true, std::memory_order_relaxed); }
  void log(recording::Chunk& chunk) const noexcept;
  void log_now_and_then(recording::Chunk& chunk) noexcept;

 private:
  std::atomic<std::uint64_t> next_ns_{0};
  std::atomic<bool> has_ended_{false};
  std::uint64_t first_anonymous_bytes_ = 0;
  std::uint64_t first_peak_bytes_ = 0;
};

}  // namespace profrt::heap
