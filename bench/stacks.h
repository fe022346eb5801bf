#pragma once

// Call chains of distinct functions with frames of different sizes, along any path that the caller chooses.

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace bench {

inline constexpr std::size_t function_count = 128;

/// Called at the end of a path. It may start another.
using Leaf = void (*)();
using Function = void (*)(const std::uint8_t* path, const std::uint8_t* end, Leaf leaf);

inline void descend(const std::uint8_t* path, const std::uint8_t* end, Leaf leaf);

template <std::size_t Number>
[[gnu::noinline]] void frame(const std::uint8_t* path, const std::uint8_t* end, Leaf leaf) {
  volatile char locals[8 + Number % 7 * 16];
  locals[0] = Number;
  descend(path, end, leaf);
  locals[1] = locals[0];
}

inline constexpr auto functions = []<std::size_t... Number>(std::index_sequence<Number...>) {
  return std::array<Function, function_count>{frame<Number>...};
}(std::make_index_sequence<function_count>());

/// Makes one frame for each number on the path.
[[gnu::always_inline]] inline void descend(const std::uint8_t* path, const std::uint8_t* end, Leaf leaf) {
  if (path == end) return leaf();
  functions[*path % function_count](path + 1, end, leaf);
}

}  // namespace bench
