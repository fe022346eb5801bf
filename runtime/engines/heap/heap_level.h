#pragma once

#include <algorithm>
#include <cstdint>

#include "runtime/recording/recording.h"

namespace profrt::heap {

/// Writes the size of the live heap now and then, with the highs in between. Zeroed memory is an empty heap's.
class HeapLevel {
 public:
  /// `moved_bytes` have just been allocated or freed.
  void note(recording::Recording& recording, recording::Chunk& chunk, std::uint64_t live_bytes,
            std::uint64_t moved_bytes) noexcept {
    highest_unlogged_bytes_ = std::max(highest_unlogged_bytes_, live_bytes);
    // Reading the clock for every block would cost as much as all the rest.
    constexpr std::uint64_t cost_of_a_block = 256;
    if (moved_bytes + cost_of_a_block < bytes_until_look_) [[likely]] {
      bytes_until_look_ -= moved_bytes + cost_of_a_block;
    } else {
      look(recording, chunk, live_bytes);
    }
  }

  /// Writes the size now, and the largest since the last time.
  void log(recording::Chunk& chunk, std::uint64_t live_bytes, std::uint64_t now_ns) noexcept;

 private:
  void look(recording::Recording& recording, recording::Chunk& chunk, std::uint64_t live_bytes) noexcept;

  std::uint64_t logged_bytes_ = 0;
  std::uint64_t highest_unlogged_bytes_ = 0;
  std::uint64_t highest_unlogged_ns_ = 0;
  std::uint64_t last_look_ns_ = 0;  ///< 0 if it was logged.
  std::uint64_t last_look_bytes_ = 0;
  std::uint64_t next_level_ns_ = 0;
  std::uint64_t bytes_until_look_ = 0;
};

}  // namespace profrt::heap
