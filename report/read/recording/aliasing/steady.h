#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "report/read/recording/aliasing/stack_groups.h"

namespace profrt::reading::aliasing {

/// Positions in a window, from `begin` up to `end`.
struct Stretch {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// Finds the longest stretch in which a group that is common elsewhere is missing, and not by chance. The thread did
/// other work then, so what holds for a loop before or after must not be applied to it.
[[nodiscard]] std::optional<Stretch> find_other_work(Window window, const StackGroups& groups, std::uint64_t tick_ns);

}  // namespace profrt::reading::aliasing
