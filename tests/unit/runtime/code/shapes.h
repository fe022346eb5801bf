#pragma once

#include <array>

namespace profrt::tests {

/// A function with some shape of frame, which calls `next(argument)` once. Some shapes' frames grow with `size`.
using Next = void(void* argument);
using Shape = void(Next* next, void* argument, unsigned long size);

/// What the compiler makes, in shapes.c.
inline constexpr std::array compiled_shapes = {
    "plain",      "saves_registers", "large_frame",    "uses_alloca", "realigns", "realigns_and_allocates",
    "calls_last", "calls_libc",      "has_early_exit",
};

/// These call themselves, also in shapes.c. Their `size` is a Descent.
inline constexpr std::array recursive_shapes = {"recurses", "recurses_saving_registers", "recurses_allocating"};

/// At the level `odd_one`, counted from the innermost, the call is from another place or the frame is larger.
struct Descent {
  unsigned long depth;
  unsigned long odd_one;
  unsigned long extra_bytes;

  [[nodiscard]] constexpr unsigned long as_size() const { return depth | odd_one << 24 | extra_bytes << 48; }
};

/// Written by hand with true unwind information, in odd_shapes.S.
inline constexpr std::array described_shapes = {
    "cfa_in_rbx",  "cfa_in_r11", "cfa_by_expression", "return_address_by_expression", "return_address_in_register",
    "clobbers_rbp"};

/// The same, but only libunwind can read it.
inline constexpr std::array shapes_for_libunwind = {"deeply_remembered_state"};

/// Written by hand with none.
inline constexpr std::array undescribed_shapes = {"bare_pushes", "bare_frame_pointer"};

}  // namespace profrt::tests
