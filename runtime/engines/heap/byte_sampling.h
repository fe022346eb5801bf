#pragma once

// Sampling by bytes. Sample points lie along a thread's allocated bytes at exponentially distributed distances, so a
// block of s bytes is sampled with probability p = 1 - exp(-s / mean), whatever came before it. Counting it 1 / p times
// makes every total unbiased.

#include <cstdint>

#include "runtime/engines/heap/hooks_link.h"

namespace profrt::heap {

/// What one sampled block stands for.
struct Estimate {
  std::uint64_t bytes;
  std::uint64_t count;
};

/// Sets the distance to the next sample point. A mean of 1 samples every block, even an empty one.
void draw_distance(Countdown& countdown, std::uint64_t mean_bytes) noexcept;

/// For the block at which the countdown ran out. Fractions of a block are rounded at random.
[[nodiscard]] Estimate estimate(Countdown& countdown, std::uint64_t size) noexcept;

}  // namespace profrt::heap
