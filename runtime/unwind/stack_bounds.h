#pragma once

#include <cstdint>

#include "runtime/arch/cpu.h"
#include "runtime/os/memory.h"

namespace profrt::unwind {

/// The part of one thread's stack that is known to be readable. It starts empty at the stack's top and follows the
/// stack pointer down, asking the kernel once about each page, which also tells a deeper stack from a fiber's.
/// pthread_getattr_np would allocate, and for the main thread read /proc. Zeroed memory knows nothing. Signal-safe.
class StackBounds {
 public:
  [[nodiscard]] bool has_top() const noexcept { return known_.high != 0; }

  /// `top` is just above the thread's outermost frame. `floor` is the stack's other end, or 0 if unknown.
  void set_top(std::uintptr_t top, std::uintptr_t floor = 0) noexcept {
    known_ = {top, top};
    floor_ = floor;
  }

  [[nodiscard]] os::AddressRange known() const noexcept { return known_; }

  /// Takes in `sp` and its red zone if they are on this stack.
  [[gnu::always_inline]] os::AddressRange reach(std::uintptr_t sp) noexcept {
    if (sp - arch::red_zone_size < known_.low) [[unlikely]]
      extend(sp);
    return known_;
  }

 private:
  [[gnu::noinline]] void extend(std::uintptr_t sp) noexcept {
    constexpr std::uintptr_t largest_jump = 64 << 20;
    if (sp < floor_ || sp + largest_jump < known_.low) return;
    // Upwards, so that a fiber's stack fails at the first guard page.
    std::uintptr_t low = os::round_down(sp, os::page_size());
    for (std::uintptr_t page = low; page < known_.low; page += os::page_size()) {
      if (os::is_readable(page)) continue;
      floor_ = page + os::page_size();
      return;
    }
    if (sp - arch::red_zone_size < low && os::is_readable(low - 1)) low -= os::page_size();
    if (low < known_.low) known_.low = low;
  }

  os::AddressRange known_;
  /// Nothing below this is on the stack.
  std::uintptr_t floor_ = 0;
};

}  // namespace profrt::unwind
