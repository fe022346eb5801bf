#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/unwind/cursor.h"

namespace profrt::unwind {

/// A function that calls itself from one place, with frames of one size:
///
///       | return address |  the same in each
///       | saved fp       |  if `is_linked`, it points `frame_size` further up
///       | ...            |
///       +----------------+ <- a frame's stack pointer
///
/// Where each frame lies is known in advance, so a stretch of them is read as fast as memory allows.
struct Recursion {
  CodeAddress pc;
  std::uintptr_t frame_size;
  bool is_linked;  ///< The frames are found through the frame pointer, so one with an alloca may have another size.
  [[no_unique_address]] ReturnSlot pc_slot{cpu::frame_record.return_offset()};

  /// How many frames in a row belong to it, from the one at `sp` outwards. All `most` must be readable. Signal-safe.
  [[nodiscard]] std::size_t count_frames(std::uintptr_t sp, std::size_t most) const noexcept;
};

}  // namespace profrt::unwind
