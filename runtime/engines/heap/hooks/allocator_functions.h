#pragma once

// The functions that allocators offer, and what their arguments mean.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#pragma GCC visibility push(hidden)
namespace profrt::heap {

enum class Kind : std::uint8_t {
  allocate,
  free,
  reallocate,
  reallocate_or_free,  ///< The old block is gone even if it fails.
  allocate_into,       ///< It stores the block where `block` points, and returns 0.
  resize_in_place,     ///< It returns the size that the block has afterwards.
  copy_text,           ///< It returns a string: in `block` if there is one, or else newly allocated.
  destroy_heap,        ///< It frees all blocks of the heap that it is given.
  usable_size,         ///< It returns how much of the block the program may use.
  // These are not hooked.
  visit_heap,  ///< mimalloc's way to list a heap's blocks.
  none,
};

/// The positions of a function's arguments. None has more than five, and all are words.
struct Signature {
  static constexpr std::uint8_t unused = UINT8_MAX;

  Kind kind = Kind::none;
  std::uint8_t block = unused;
  std::uint8_t size = unused;
  std::uint8_t count = unused;
  bool is_narrow = false;  ///< The size has 32 bits, and the rest of its register may hold anything.

  [[nodiscard]] constexpr Signature times(std::uint8_t position) const { return {kind, block, size, position}; }
  [[nodiscard]] constexpr Signature narrow() const { return {kind, block, size, count, true}; }

  [[nodiscard]] constexpr bool is_hooked() const { return kind < Kind::visit_heap; }
  [[nodiscard]] constexpr bool only_allocates() const {
    return kind == Kind::allocate || kind == Kind::allocate_into || kind == Kind::copy_text;
  }

  friend bool operator==(const Signature&, const Signature&) = default;
};

/// What it shows of a module, that it defines a function.
enum class Family : std::uint8_t {
  layer,         ///< Nothing: it is usually written over malloc, and is hooked only beside one of the others.
  any,           ///< It holds an allocator.
  known,         ///< It holds glibc's, jemalloc, mimalloc or tcmalloc.
  frees_inline,  ///< It also frees blocks with no call that a hook could see.
};

struct AllocatorFunction {
  std::string_view symbol;
  Family family;
  Signature signature;
};

inline constexpr std::size_t most_allocator_functions = 200;

[[nodiscard]] std::span<const AllocatorFunction> allocator_functions() noexcept;
/// Null if there is none of that name.
[[nodiscard]] const AllocatorFunction* find_allocator_function(std::string_view symbol) noexcept;

/// For each of `allocator_functions`, what the linker bound its name to, or 0. That finds an allocator in a stripped or
/// static program. The references are weak, so they neither pull a library in nor keep one.
void list_linked_addresses(std::span<std::uintptr_t, most_allocator_functions> addresses) noexcept;

}  // namespace profrt::heap
#pragma GCC visibility pop
