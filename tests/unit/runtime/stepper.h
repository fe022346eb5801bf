#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "tests/unit/runtime/walks.h"

namespace profrt::tests {

/// How the walks compared with the true call chain, one for each instruction that ran.
struct Tally {
  std::size_t right = 0;
  std::size_t incomplete = 0;  ///< It said that it broke off, and the frames that it had were true.
  std::size_t wrong = 0;
  std::size_t reusing = 0;  ///< Walks that kept frames of the one before.
  std::string examples;     ///< Where the commonest walks that were not right left the true chain.

  [[nodiscard]] std::size_t steps() const { return right + incomplete + wrong; }
  [[nodiscard]] double share(std::size_t part) const {
    return static_cast<double>(part) / static_cast<double>(steps());
  }
};

/// Runs `work` one instruction at a time, and after each compares a walk with a shadow stack. One Trace serves all the
/// walks.
[[nodiscard]] Tally step_through(Unwinder& unwinder, const std::function<void()>& work);

/// While work is being stepped through, this signal runs `handler`, which is stepped through as well.
void step_into_handler(int signal, void (*handler)());

}  // namespace profrt::tests
