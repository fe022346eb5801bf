// The compiler emits calls to these. libc's own may be bound lazily or intercepted by a sanitizer, neither of which
// may happen in a signal handler, so the runtime carries private ones. The build makes their symbols local.

#include <cstddef>

namespace {

using Block [[gnu::aligned(1), gnu::may_alias, gnu::vector_size(16)]] = unsigned char;

}  // namespace

#pragma GCC visibility push(hidden)
extern "C" {

void* memmove(void* destination, const void* source, std::size_t size) noexcept {
  auto* to = static_cast<unsigned char*>(destination);
  const auto* from = static_cast<const unsigned char*>(source);
  if (to <= from) {
    std::size_t done = 0;
    for (; done + sizeof(Block) <= size; done += sizeof(Block)) {
      *reinterpret_cast<Block*>(to + done) = *reinterpret_cast<const Block*>(from + done);
    }
    for (; done < size; ++done) to[done] = from[done];
    return destination;
  }
  while (size >= sizeof(Block)) {
    size -= sizeof(Block);
    *reinterpret_cast<Block*>(to + size) = *reinterpret_cast<const Block*>(from + size);
  }
  while (size-- > 0) to[size] = from[size];
  return destination;
}

void* memcpy(void* destination, const void* source, std::size_t size) noexcept {
  return memmove(destination, source, size);
}

void* memset(void* destination, int value, std::size_t size) noexcept {
  void* cursor = destination;
  asm volatile("rep stosb" : "+D"(cursor), "+c"(size) : "a"(value) : "memory");
  return destination;
}

int memcmp(const void* left, const void* right, std::size_t size) noexcept {
  for (std::size_t i = 0; i < size; ++i) {
    const int difference = static_cast<const unsigned char*>(left)[i] - static_cast<const unsigned char*>(right)[i];
    if (difference != 0) return difference;
  }
  return 0;
}

int bcmp(const void* left, const void* right, std::size_t size) noexcept { return memcmp(left, right, size); }

void* memchr(const void* data, int value, std::size_t size) noexcept {
  for (const auto* byte = static_cast<const unsigned char*>(data); size > 0; ++byte, --size) {
    if (*byte == static_cast<unsigned char>(value)) return const_cast<unsigned char*>(byte);
  }
  return nullptr;
}

std::size_t strlen(const char* text) noexcept {
  std::size_t size = 0;
  while (text[size] != '\0') ++size;
  return size;
}
}
#pragma GCC visibility pop
