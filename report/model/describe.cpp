#include "report/model/describe.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "report/model/totals.h"
#include "report/text/numbers.h"

namespace profrt::model {
namespace {

/// Below this, one sample is more than a percent of the profile.
constexpr std::uint64_t few_samples = 100;

std::string time_line(const Profile& profile) {
  const Trust& trust = profile.trust;
  const std::uint64_t running = trust.total - trust.waiting;
  std::string line =
      profile.metric == Metric::cpu_time
          ? fmt::format("CPU time {}", text::duration(trust.total))
          : fmt::format("Wall-clock time of all threads {} ({} running, {} waiting)", text::duration(trust.total),
                        text::duration(running), text::duration(trust.waiting));
  line +=
      fmt::format(" in {} elapsed; {}", text::duration(profile.duration_ns), text::counted(trust.samples, "sample"));
  if (trust.sampled() > trust.waiting) {
    const double rate = 1e9 * static_cast<double>(trust.samples - trust.waiting_samples) /
                        static_cast<double>(trust.sampled() - trust.waiting);
    line += fmt::format(" at {:.0f} Hz", rate);
    if (rate < 0.9 * trust.requested_hz) line += fmt::format(" ({} asked for)", trust.requested_hz);
  }
  if (!trust.clock.empty()) line += fmt::format(", {} clock", trust.clock);
  return line;
}

std::string heap_line(const Profile& profile) {
  const Trust& trust = profile.trust;
  return fmt::format(
      "Heap profile of {} elapsed; {}, {}", text::duration(profile.duration_ns), text::counted(trust.samples, "sample"),
      trust.heap_sample_bytes == 1
          ? "every allocation recorded"
          : fmt::format("one for each {}, so figures are estimates", text::bytes(trust.heap_sample_bytes)));
}

std::string quality_line(const Trust& trust) {
  const std::uint64_t sampled = trust.sampled();
  std::string line =
      fmt::format("Whole stacks {}; unsampled {}; {} dropped", text::percent(sampled - trust.incomplete, sampled),
                  text::percent(trust.unsampled, trust.total), text::counted(trust.dropped_samples, "sample"));
  if (trust.overhead_ns > 0) line += "; measured overhead " + text::percent(trust.overhead_ns, trust.cpu_ns);
  if (trust.overhead_ns > 0 && trust.waiting > 0) line += " of CPU time";
  if (trust.paused_ns > 0) line += fmt::format("; {} paused", text::duration(trust.paused_ns));
  return line;
}

}  // namespace

std::string_view name_of(Metric metric) {
  constexpr std::array names{"cpu", "wall", "alloc-bytes", "alloc-count", "live-bytes", "peak-bytes"};
  return names.at(static_cast<std::size_t>(metric));
}

std::string_view name_of(Unit unit) {
  constexpr std::array names{"nanoseconds", "bytes", "count"};
  return names.at(static_cast<std::size_t>(unit));
}

std::string_view name_of(Origin origin) {
  constexpr std::array names{"user", "library", "runtime", "marker"};
  return names.at(static_cast<std::size_t>(origin));
}

std::string_view describe(Metric metric) {
  constexpr std::array names{"CPU time",    "wall-clock time",       "bytes allocated",
                             "allocations", "bytes live at the end", "bytes live at the peak"};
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

std::vector<std::string> summary_lines(const Profile& profile) {
  const bool heap = is_heap(profile.metric);
  const Trust& trust = profile.trust;
  std::vector<std::string> lines{heap ? heap_line(profile) : time_line(profile), quality_line(trust)};
  if (trust.samples < few_samples && trust.heap_sample_bytes != 1 && profile.metric != Metric::wall_time) {
    lines.push_back(fmt::format("So few samples give rough shares: run for longer, or {}",
                                heap ? "lower PROFRT_HEAP_BYTES" : "raise PROFRT_HZ"));
  }
  const std::uint64_t shown = total_weight(profile.samples);
  if (!profile.filters.empty()) {
    lines.push_back(fmt::format("Showing {}{}: {}", format_weight(shown, unit_of(profile.metric)),
                                heap ? "" : fmt::format(" ({})", text::percent(shown, trust.total)),
                                fmt::join(profile.filters, ", ")));
  }
  if (heap) {
    lines.push_back(fmt::format("Allocated {} in {}; {} live at the peak, {} at the end",
                                text::bytes(profile.heap.alloc_bytes),
                                text::counted(profile.heap.alloc_count, "allocation"),
                                text::bytes(profile.heap.peak_bytes), text::bytes(profile.heap.live_bytes)));
  }
  if (profile.base) {
    lines.push_back(
        fmt::format("Base: {}; {}. {}", format_weight(total_weight(profile.base->samples), unit_of(profile.metric)),
                    text::counted(profile.base->trust.samples, "sample"), quality_line(profile.base->trust)));
    if (!profile.base->benchmarks.empty())
      lines.emplace_back("Each benchmark is scaled to the same number of iterations on both sides");
  }
  return lines;
}

}  // namespace profrt::model
