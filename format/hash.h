#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace profrt::format {

/// The hash behind record checksums and file fingerprints. Profiles hold its values, so it can never change.
/// Signal-safe.
[[nodiscard]] inline std::uint64_t hash_bytes(const void* data, std::size_t size, std::uint64_t seed) noexcept {
  const auto mix = [](std::uint64_t state, std::uint64_t word) {
    state = (state ^ word) * 0x9e3779b97f4a7c15;
    return state ^ (state >> 29);
  };
  const auto* bytes = static_cast<const unsigned char*>(data);
  std::uint64_t state = mix(seed, size + 1);
  for (; size >= 8; bytes += 8, size -= 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, 8);
    state = mix(state, word);
  }
  std::uint64_t rest = 0;
  for (std::size_t i = 0; i < size; ++i) rest |= std::uint64_t{bytes[i]} << (8 * i);
  return mix(state, rest);
}

}  // namespace profrt::format
