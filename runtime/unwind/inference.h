#pragma once

#include <cstdint>

#include "runtime/unwind/checked_memory.h"
#include "runtime/unwind/rule.h"

namespace profrt::unwind {

/// The rule for code that has no unwind information, found by reading on from `pc` to a return and adding up what the
/// instructions on the way do to rsp and rbp. Of kind `none` if no return is within reach. Signal-safe.
[[nodiscard]] Rule infer_rule(std::uintptr_t pc, CheckedMemory& memory) noexcept;

}  // namespace profrt::unwind
