#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "runtime/os/memory.h"

namespace profrt::fuzz {

/// Copies the input to the end of two pages with nothing readable within reach of a 32-bit displacement. The unwinder
/// asks the kernel what it may read, and would otherwise find the sanitizer's own memory.
inline os::AddressRange fence_in(const std::uint8_t* data, std::size_t size) {
  constexpr std::size_t reach = std::size_t{3} << 30;
  static const std::size_t room = 2 * os::page_size();
  static char* const pages = [] {
    auto* all =
        static_cast<char*>(os::map_or_null(2 * reach, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1));
    mprotect(all + reach, room, PROT_READ | PROT_WRITE);
    return all + reach;
  }();
  size = std::min(size, room);
  std::memset(pages, 0, room);
  std::copy_n(data, size, pages + room - size);
  const auto end = reinterpret_cast<std::uintptr_t>(pages + room);
  return {end - size, end};
}

}  // namespace profrt::fuzz
