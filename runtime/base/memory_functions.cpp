// The compiler emits calls to these. libc's own may be bound lazily or intercepted by a sanitizer, neither of which
// may happen in a signal handler, so the runtime carries private ones. The build makes their symbols local.

#include <cstddef>

#include "runtime/arch/cpu.h"

#ifndef __clang__
#pragma GCC optimize("no-tree-loop-distribute-patterns")
#endif

namespace {

constexpr std::size_t block_size = 16;

/// Reads all of the block before it writes any, so the two may overlap.
[[gnu::always_inline]] inline void move_block(unsigned char* to, const unsigned char* from) noexcept {
  unsigned char block[block_size];
  __builtin_memcpy(block, from, block_size);
  __builtin_memcpy(to, block, block_size);
}

[[gnu::always_inline]] inline unsigned long word_at(const void* data, std::size_t offset) noexcept {
  unsigned long word = 0;
  __builtin_memcpy(&word, static_cast<const unsigned char*>(data) + offset, sizeof word);
  return word;
}

}  // namespace

#pragma GCC visibility push(hidden)
extern "C" {

void* memmove(void* destination, const void* source, std::size_t size) {
  auto* to = static_cast<unsigned char*>(destination);
  const auto* from = static_cast<const unsigned char*>(source);
  if (to <= from) {
    std::size_t done = 0;
    for (; done + block_size <= size; done += block_size) {
      move_block(to + done, from + done);
    }
    for (; done < size; ++done) to[done] = from[done];
    return destination;
  }
  while (size >= block_size) {
    size -= block_size;
    move_block(to + size, from + size);
  }
  while (size-- > 0) to[size] = from[size];
  return destination;
}

void* memcpy(void* destination, const void* source, std::size_t size) { return memmove(destination, source, size); }

void* memset(void* destination, int value, std::size_t size) {
  profrt::arch::fill_bytes(destination, value, size);
  return destination;
}

int memcmp(const void* left, const void* right, std::size_t size) {
  std::size_t i = 0;
  while (i + 8 <= size && word_at(left, i) == word_at(right, i)) i += 8;
  for (; i < size; ++i) {
    const int difference = static_cast<const unsigned char*>(left)[i] - static_cast<const unsigned char*>(right)[i];
    if (difference != 0) return difference;
  }
  return 0;
}

int bcmp(const void* left, const void* right, std::size_t size) { return memcmp(left, right, size); }

void* memchr(const void* data, int value, std::size_t size) {
  for (const auto* byte = static_cast<const unsigned char*>(data); size > 0; ++byte, --size) {
    if (*byte == static_cast<unsigned char>(value)) return const_cast<unsigned char*>(byte);
  }
  return nullptr;
}

std::size_t strlen(const char* text) {
  std::size_t size = 0;
  while (text[size] != '\0') ++size;
  return size;
}
}
#pragma GCC visibility pop
