#pragma once

// How a run of any length fits in a file of a fixed size.

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>

namespace profrt::recording {

/// How many samples one must stand for. It is 1 until half of the room is used, and from there 8 times the fifth power
/// of how much the rest has shrunk. Each doubling of the run's length then takes a sixth of what is left.
[[nodiscard]] constexpr std::uint64_t thinning_factor(std::uint64_t used, std::uint64_t limit) noexcept {
  if (used <= limit / 2) return 1;
  constexpr std::uint64_t largest = std::uint64_t{1} << 24;
  constexpr int fraction_bits = 8;
  const int excess_bits = std::max(0, static_cast<int>(std::bit_width(limit)) - 24);
  const std::uint64_t half = limit / 2 >> excess_bits;
  const std::uint64_t left = std::max<std::uint64_t>((limit - std::min(used, limit)) >> excess_bits, 1);
  std::uint64_t factor = 8 << fraction_bits;
  for (int power = 0; power < 5; ++power) factor = std::min(factor * half / left, largest << fraction_bits);
  return std::max<std::uint64_t>(factor >> fraction_bits, 1);
}

/// Systematic sampling of weights that come from any thread. Each is kept with a chance in proportion to its size, and
/// none is lost: what has been passed over goes to a later one. Zeroed memory is ready. Signal-safe.
class Thinner {
 public:
  /// The weight to write in place of `weight`: a multiple of `step`, and mostly 0.
  [[nodiscard]] std::uint64_t admit(std::uint64_t weight, std::uint64_t step) noexcept {
    std::uint64_t before = deferred_.load(std::memory_order_relaxed);
    while (!deferred_.compare_exchange_weak(before, (before + weight) % step, std::memory_order_relaxed)) {
    }
    return (before + weight) / step * step;
  }

 private:
  std::atomic<std::uint64_t> deferred_{0};
};

}  // namespace profrt::recording
