#pragma once

#include <array>
#include <cstdint>

namespace profrt::sampler {

using ThreadName = std::array<char, 16>;

/// Whose samples a stream holds.
struct ThreadLabel {
  std::uint32_t number = 0;  ///< Unlike a tid, never given to another thread of the process.
  std::uint32_t tid = 0;
  std::uint32_t origin = 0;  ///< The same for threads with the same start routine; 0 for a process's first.
  ThreadName name{};

  friend bool operator==(const ThreadLabel&, const ThreadLabel&) = default;
};

}  // namespace profrt::sampler
