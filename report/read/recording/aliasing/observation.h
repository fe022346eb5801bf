#pragma once

#include <compare>
#include <cstdint>
#include <span>

#include "report/model/sample.h"

namespace profrt::reading::aliasing {

using model::none;
using model::Sample;

/// What a sample says about its thread's time in the kernel.
enum class Evidence : std::uint8_t {
  nothing,
  user_code,     ///< The perf clock, which is not tied to the tick, found the thread in user code.
  system_call,   ///< The same, just as a system call returned.
  kernel_tick,   ///< A tick found it in the kernel. The weight is all kernel time since the last such sample.
  kernel_missed  ///< Kernel time that no tick landed in. It has no stack.
};

/// The region and the set of labels that a sample has.
struct Context {
  std::uint32_t region = none;
  std::uint32_t labels = none;

  friend auto operator<=>(const Context&, const Context&) = default;
};

/// A sample of one thread, kept small.
struct Observation {
  std::uint64_t time_ns = 0;
  std::uint64_t weight = 0;
  std::uint32_t stack = none;
  std::uint32_t region = none;
  std::uint32_t labels = none;
  Evidence evidence = Evidence::nothing;
  std::uint8_t count = 0;
  bool is_after_call = false;
  bool small_transfer = false;

  [[nodiscard]] bool is_off_tick() const {
    return evidence == Evidence::user_code || evidence == Evidence::system_call;
  }
  [[nodiscard]] bool is_kernel_time() const {
    return evidence == Evidence::kernel_tick || evidence == Evidence::kernel_missed;
  }
  [[nodiscard]] Context context() const { return {region, labels}; }
};

/// Successive observations of one thread.
using Window = std::span<const Observation>;

}  // namespace profrt::reading::aliasing
