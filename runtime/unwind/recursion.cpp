#include "runtime/unwind/recursion.h"

namespace profrt::unwind {
namespace {

/// A deep stack does not fit the processor's own caches, and several streams keep more loads in flight than one.
constexpr std::size_t streams = 8;
/// In frames. Odd, so that the streams fall into different cache sets.
constexpr std::size_t longest_stream = 2047;

/// 0 if the frame at `sp` belongs to the recursion.
[[gnu::always_inline]] inline std::uintptr_t difference(const Recursion& recursion, std::uintptr_t sp,
                                                        bool is_linked) noexcept {
  const std::uintptr_t record = sp + record_offset(recursion.pc_slot);
  const std::uintptr_t in_link = is_linked ? os::peek(record) ^ (record + recursion.frame_size) : 0;
  return (peek_pc(sp, recursion.pc_slot) ^ recursion.pc.bits) | in_link;
}

/// Whether `streams * length` frames belong to the recursion.
template <bool IsLinked>
bool holds_block(const Recursion recursion, std::uintptr_t sp, std::size_t length) noexcept {
  const std::uintptr_t stream_size = length * recursion.frame_size;
  for (const std::uintptr_t end = sp + stream_size; sp < end; sp += recursion.frame_size) {
    std::uintptr_t differences = 0;
#pragma GCC unroll 8
    for (std::size_t stream = 0; stream < streams; ++stream)
      differences |= difference(recursion, sp + stream * stream_size, IsLinked);
    if (differences != 0) return false;
  }
  return true;
}

}  // namespace

std::size_t Recursion::count_frames(std::uintptr_t sp, std::size_t most) const noexcept {
  const auto holds = is_linked ? holds_block<true> : holds_block<false>;
  std::size_t count = 0;
  for (std::size_t length = longest_stream; length > 0; length /= 2) {
    const std::size_t block = streams * length;
    // A block that is too long mostly fails at once, by its last frame.
    while (count + block <= most && difference(*this, sp + (count + block - 1) * frame_size, false) == 0 &&
           holds(*this, sp + count * frame_size, length))
      count += block;
  }
  while (count < most && difference(*this, sp + count * frame_size, is_linked) == 0) ++count;
  return count;
}

}  // namespace profrt::unwind
