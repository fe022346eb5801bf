#pragma once

#include <cstdint>

#include "report/model/profile.h"
#include "report/model/tree_interner.h"

namespace profrt::model {

[[nodiscard]] constexpr std::uint64_t pack(Id high, Id low) { return (std::uint64_t{high} << 32) | low; }

struct FrameIdentity {
  static std::uint64_t hash(const Frame& frame) {
    return mix(mix(mix(mix(0, frame.function), frame.file), frame.line), frame.location);
  }
  static bool equal(const Frame& a, const Frame& b) { return a == b; }
};

using StackInterner = TreeInterner<Stack, &Stack::frame>;
using FrameInterner = Interner<Frame, FrameIdentity>;

}  // namespace profrt::model
