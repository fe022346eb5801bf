#include <algorithm>

#include "runtime/arch/detour.h"

namespace profrt::arch {

/// Below the image, since the heap of brk grows above a program.
os::AddressRange map_room_near(const os::ElfImage& image, std::size_t size) noexcept {
  const os::AddressRange extent = image.extent();
  for (std::uintptr_t distance = size; distance < std::min(extent.low, detour_reach); distance *= 2) {
    const long result = os::syscall(SYS_mmap, extent.low - distance, size, PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (result < 0) break;
    const auto low = static_cast<std::uintptr_t>(result);
    if (low < extent.low && extent.high - low < detour_reach) return {low, low + size};
    os::syscall(SYS_munmap, low, size);
  }
  return {};
}

}  // namespace profrt::arch
