#pragma once

#include <cstdint>
#include <optional>

#include "runtime/unwind/cursor.h"
#include "runtime/unwind/environment.h"

namespace profrt::unwind {

/// The frame pointer of a frame whose rule needs it, where the kernel did not tell us and no inner frame saved it, as
/// for a thread that is asleep. It is a guess, to be confirmed by reaching a root. Each CPU implements this.
/// Signal-safe.
[[nodiscard]] std::optional<std::uintptr_t> find_lost_frame_pointer(const Environment& environment, const Cursor& frame,
                                                                    CheckedMemory& stack) noexcept;

/// `leaf`, whose rule says that its return address is in the link register, with that register filled in likewise.
/// Only a CPU that has one implements this. Signal-safe.
[[nodiscard]] std::optional<Cursor> find_lost_link_register(const Environment& environment, Cursor leaf, Rule rule,
                                                            const arch::Registers& registers,
                                                            CheckedMemory& stack) noexcept;

}  // namespace profrt::unwind
