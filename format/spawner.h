#pragma once

// The stack that spawned a task travels with it as a label, whose value is an array of words. See docs/file-format.md.

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace profrt::format::spawner {

/// It sorts before the program's keys, so a change to those never copies the stack.
constexpr std::string_view key = "\1spawner";

/// The Unix time at which the chunk began whose ids the functions have.
inline constexpr std::size_t chunk_word = 0;
/// The frame that runs a task. The spawner's frames take the place of that one and those outside it.
inline constexpr std::size_t entry_word = 1;
/// From here on, frames, outermost first.
inline constexpr std::size_t first_frame = 2;
inline constexpr std::size_t most_words = 250;

/// A frame has a module or one of these in its top 16 bits, over a return address or a function's id.
enum Kind : std::uint16_t { task = 0xfffd, omitted, function };

[[nodiscard]] constexpr std::uint64_t frame(std::uint16_t kind, std::uint64_t operand = 0) noexcept {
  return std::uint64_t{kind} << 48 | operand;
}
[[nodiscard]] constexpr std::uint16_t kind_of(std::uint64_t frame) noexcept { return frame >> 48; }
[[nodiscard]] constexpr std::uint64_t operand_of(std::uint64_t frame) noexcept { return frame << 16 >> 16; }

}  // namespace profrt::format::spawner
