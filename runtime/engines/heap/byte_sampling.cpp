#include "runtime/engines/heap/byte_sampling.h"

#include "runtime/arch/cpu.h"

namespace profrt::heap {
namespace {

/// The host may trap on floating-point exceptions, or be testing their flags across a call of malloc.
class OwnFloatingPoint {
 public:
  OwnFloatingPoint() noexcept : hosts_(arch::swap_floating_point_state(arch::default_floating_point_state)) {}
  ~OwnFloatingPoint() { arch::swap_floating_point_state(hosts_); }

 private:
  std::uint64_t hosts_;
};

/// SplitMix64, as a number from 1 to 2^53.
std::uint64_t next_random(Countdown& countdown) noexcept {
  std::uint64_t value = countdown.random += 0x9e3779b97f4a7c15;
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return ((value ^ value >> 31) >> 11) + 1;
}

// The runtime cannot use libm. Neither of these is inlined, which keeps their arithmetic inside OwnFloatingPoint.

/// -ln(random / 2^53) * mean, rounded up.
[[gnu::noinline]] std::int64_t exponential(std::uint64_t random, std::uint64_t mean) noexcept {
  const int exponent = 63 - __builtin_clzll(random);
  const double mantissa = static_cast<double>(random) / static_cast<double>(std::uint64_t{1} << exponent);
  const double ratio = (mantissa - 1) / (mantissa + 1);
  double series = 0;
  for (int odd = 15; odd > 0; odd -= 2) series = series * ratio * ratio + 1.0 / odd;
  asm volatile("");
  return static_cast<std::int64_t>(((53 - exponent) * 0.6931471805599453 - 2 * ratio * series) *
                                   static_cast<double>(mean)) +
         1;
}

[[gnu::noinline]] Estimate inverse_probability(std::uint64_t size, std::uint64_t mean, std::uint64_t random) noexcept {
  // exp(y) - 1 for a tiny y, then doubled ten times by exp(2y) - 1 = (exp(y) - 1)(exp(y) + 1).
  const double y = -static_cast<double>(size) / static_cast<double>(mean) / 1024;
  double less_one = y * (1 + y / 2 * (1 + y / 3 * (1 + y / 4)));
  for (int i = 0; i < 10; ++i) less_one *= less_one + 2;
  const double fraction = static_cast<double>(random - 1) / 0x1p53;
  asm volatile("");
  return {static_cast<std::uint64_t>(static_cast<double>(size) / -less_one + fraction),
          static_cast<std::uint64_t>(1 / -less_one + fraction)};
}

}  // namespace

void draw_distance(Countdown& countdown, std::uint64_t mean_bytes) noexcept {
  countdown.bytes_left = 0;
  countdown.mean_bytes = mean_bytes;
  if (mean_bytes == 1) return;
  const OwnFloatingPoint own;
  countdown.bytes_left = exponential(next_random(countdown), mean_bytes);
}

Estimate estimate(Countdown& countdown, std::uint64_t size) noexcept {
  const std::uint64_t mean_bytes = countdown.mean_bytes;
  constexpr std::uint64_t certain = 32;
  if (mean_bytes == 1 || size == 0 || size / certain >= mean_bytes) return {size, 1};
  const OwnFloatingPoint own;
  return inverse_probability(size, mean_bytes, next_random(countdown));
}

}  // namespace profrt::heap
