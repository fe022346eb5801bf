#pragma once

#include <cstdint>

namespace profrt::symbolize {

/// What the machine code at an address shows, and names do not. Stored files hold these numbers.
enum class InstructionRole : std::uint8_t {
  other,
  after_atomic_count,  ///< It follows an atomic change of a reference count, whose samples land on it.
};

}  // namespace profrt::symbolize
