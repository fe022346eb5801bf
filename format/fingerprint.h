#pragma once

#include <elf.h>

#include <algorithm>
#include <cstdint>
#include <span>

#include "format/hash.h"

namespace profrt::format {

/// Files up to this size are hashed whole. Larger ones are sampled, so that start-up does not grow with the program.
inline constexpr std::uint64_t fingerprint_whole_limit = 1 << 20;

/// Identifies the content of a binary that has no build id. `read(offset, buffer, size)` returns whether it filled the
/// buffer. The result is 0 only if a read failed. Signal-safe if `read` is.
template <typename Read>
[[nodiscard]] std::uint64_t fingerprint(std::uint64_t file_size, Read read) {
  constexpr std::uint64_t block_size = 4096;
  constexpr std::uint64_t sampled_blocks = 32;
  const bool whole = file_size <= fingerprint_whole_limit;
  const std::uint64_t blocks = whole ? (file_size + block_size - 1) / block_size : sampled_blocks;

  unsigned char block[block_size];
  std::uint64_t state = file_size;
  for (std::uint64_t i = 0; i < blocks; ++i) {
    const std::uint64_t offset = whole ? i * block_size : (file_size - block_size) * i / (sampled_blocks - 1);
    const std::uint64_t size = std::min(block_size, file_size - offset);
    if (!read(offset, block, size)) return 0;
    state = hash_bytes(block, size, state);
  }
  return state | 1;
}

/// Whether a segment's bytes are the same in memory as in the file.
[[nodiscard]] inline bool is_constant(const Elf64_Phdr& segment) {
  return segment.p_type == PT_LOAD && (segment.p_flags & (PF_R | PF_W)) == PF_R;
}

/// Identifies a binary by its constant segments, which can be read in memory when its file is gone.
/// `read(segment, offset, buffer, size)` reads within one. The result is 0 if a read failed, or there is no such
/// segment.
template <typename Read>
[[nodiscard]] std::uint64_t loaded_fingerprint(std::span<const Elf64_Phdr> segments, Read read) {
  std::uint64_t state = 0;
  for (const Elf64_Phdr& segment : segments) {
    if (!is_constant(segment)) continue;
    const std::uint64_t part = fingerprint(
        segment.p_filesz,
        [&](std::uint64_t offset, void* buffer, std::uint64_t size) { return read(segment, offset, buffer, size); });
    if (part == 0) return 0;
    state = hash_bytes(&part, sizeof part, state) | 1;
  }
  return state;
}

}  // namespace profrt::format
