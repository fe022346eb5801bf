#pragma once

#include <cstdint>

namespace profrt::symbolize {

/// What the machine code at an address shows, and names do not. Stored files hold these numbers.
enum class InstructionRole : std::uint8_t {
  other,
  after_atomic_count,  ///< It follows an atomic change of a reference count, whose samples land on it.
  copies_shared,       ///< A call that Lean's runtime makes only to copy an object that is shared.
  makes_room,          ///< A call that it makes only to move an object that has run out of room.
};

}  // namespace profrt::symbolize
