#pragma once

// A profile's figures in words, the same in every format.

#include <cstdint>
#include <string>
#include <string_view>

#include "report/model/profile.h"

namespace profrt::model {

/// As options and files spell them: "cpu", "wall", "alloc-bytes"; "nanoseconds"; "user".
[[nodiscard]] std::string_view name_of(Metric metric);
[[nodiscard]] std::string_view name_of(Unit unit);
[[nodiscard]] std::string_view name_of(WaitKind kind);
[[nodiscard]] std::string_view name_of(FrameCategory category);

/// As PROFRT spells it: "cpu", "wall" or "heap".
[[nodiscard]] inline std::string_view mode_name(Metric metric) { return is_heap(metric) ? "heap" : name_of(metric); }

/// For a heading: "CPU time", "bytes allocated".
[[nodiscard]] std::string_view describe(Metric metric);

/// "1.24 s", "3.10 MiB" or "12,400".
[[nodiscard]] std::string format_weight(std::uint64_t weight, Unit unit);

/// What was profiled: the first command, and how many more processes there are.
[[nodiscard]] std::string title(const Profile& profile);

/// "outer > inner".
[[nodiscard]] std::string region_path(const Profile& profile, Id region);

}  // namespace profrt::model
