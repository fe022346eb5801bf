#include "report/model/describe.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "format/metric_names.h"
#include "report/text/numbers.h"

namespace profrt::model {

std::string_view name_of(Metric metric) { return format::metric_names.at(static_cast<std::size_t>(metric)); }

std::string_view name_of(Unit unit) {
  constexpr std::array names{"nanoseconds", "bytes", "count"};
  return names.at(static_cast<std::size_t>(unit));
}

std::string_view name_of(WaitKind kind) {
  constexpr std::array names{"unknown", "ready",  "other", "page fault", "futex", "lock",    "condition", "thread",
                             "sleep",   "signal", "child", "poll",       "file",  "network", "pipe",      "device"};
  static_assert(names.size() == static_cast<std::size_t>(WaitKind::count));
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(FrameCategory category) {
  constexpr std::array names{"user", "library", "runtime", "marker"};
  return names.at(static_cast<std::size_t>(category));
}

std::string_view describe(Metric metric) {
  constexpr std::array names{"CPU time",
                             "wall-clock time",
                             "bytes allocated",
                             "allocations",
                             "bytes live at the end",
                             "bytes live at the peak",
                             "bytes allocated and not freed"};
  return names.at(static_cast<std::size_t>(metric));
}

std::string format_weight(std::uint64_t weight, Unit unit) {
  if (unit == Unit::nanoseconds) return text::duration(weight);
  return unit == Unit::bytes ? text::bytes(weight) : text::grouped(weight);
}

std::string title(const Profile& profile) {
  if (profile.processes.empty()) return "profile";
  const std::string& command = profile.processes.front().command;
  const std::size_t more = profile.processes.size() - 1;
  if (more == 0) return command;
  return fmt::format("{} and {} more {}", command, text::grouped(more), more == 1 ? "process" : "processes");
}

std::string region_path(const Profile& profile, Id region) {
  std::vector<std::string_view> names;
  for (; region != none; region = profile.regions[region].parent) names.push_back(profile.regions[region].name);
  return fmt::format("{}", fmt::join(names.rbegin(), names.rend(), " > "));
}

}  // namespace profrt::model
