#pragma once

#include <cstdint>

namespace profrt::format {

/// Why a walk ended. Anything but `root` shows in the report as an incomplete stack.
enum class WalkEnd : std::uint8_t {
  root,
  no_unwind_info,
  unreadable_stack,
  no_progress,
  depth_limit,
  bad_return_address,
  unsupported_rule,
  out_of_memory,
};

}  // namespace profrt::format
