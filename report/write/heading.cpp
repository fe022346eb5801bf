#include "report/write/heading.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report/analysis/totals.h"
#include "report/model/describe.h"
#include "report/text/numbers.h"

namespace profrt::writing {
namespace {

using analysis::total_weight;
using model::Metric;
using model::Profile;
using model::ProfileStats;

/// Below this, one sample is more than a percent of the profile.
constexpr std::uint64_t few_samples = 100;

std::string time_line(const Profile& profile) {
  const ProfileStats& stats = profile.stats();
  const std::uint64_t running = stats.total - stats.waiting;
  std::string line = profile.metric() == Metric::cpu_time
                         ? fmt::format("CPU time {}", text::duration(stats.total))
                         : fmt::format("Wall-clock time of all threads {} ({} running, {}{} waiting)",
                                       text::duration(stats.total), text::duration(running),
                                       stats.ready == 0 ? "" : text::duration(stats.ready) + " ready to run, ",
                                       text::duration(stats.waiting - stats.ready));
  line +=
      fmt::format(" in {} elapsed; {}", text::duration(profile.duration_ns), text::counted(stats.samples, "sample"));
  if (stats.sampled() > stats.waiting) {
    const double rate = 1e9 * static_cast<double>(stats.samples - stats.waiting_samples) /
                        static_cast<double>(stats.sampled() - stats.waiting);
    line += fmt::format(" at {:.0f} Hz", rate);
    if (rate < 0.9 * stats.requested_hz) line += fmt::format(" ({} asked for)", stats.requested_hz);
  }
  if (!stats.clock.empty()) line += fmt::format(", {} clock", stats.clock);
  return line;
}

std::string heap_line(const Profile& profile) {
  const ProfileStats& stats = profile.stats();
  return fmt::format("Heap profile of {} elapsed; {}, {}", text::duration(profile.duration_ns),
                     stats.total == 0 ? "no new sample" : text::counted(stats.samples, "sample"),
                     stats.heap_sample_bytes == 1 ? "every allocation recorded"
                                                  : fmt::format("one for each {}, so figures are estimates",
                                                                text::bytes(stats.heap_sample_bytes)));
}

std::string overhead(const ProfileStats& stats, std::uint64_t elapsed_ns) {
  // Watching waits costs the same whether or not the program works, so beside an idle one's CPU time it looks huge.
  if (!stats.watches_waits || stats.cpu_ns >= elapsed_ns)
    return text::percent(stats.overhead_ns, stats.cpu_ns) + (stats.watches_waits ? " of CPU time" : "");
  return text::percent(stats.overhead_ns, elapsed_ns) + " of one core";
}

std::string quality_line(const ProfileStats& stats, std::uint64_t elapsed_ns) {
  const std::uint64_t sampled = stats.sampled();
  std::string line =
      fmt::format("Whole stacks {}; unsampled {}; {} dropped", text::percent(sampled - stats.incomplete, sampled),
                  text::percent(stats.unsampled, stats.total), text::counted(stats.dropped_samples, "sample"));
  if (stats.overhead_ns > 0) line += "; measured overhead " + overhead(stats, elapsed_ns);
  if (stats.paused_ns > 0) line += fmt::format("; {} paused", text::duration(stats.paused_ns));
  return line;
}

}  // namespace

std::vector<std::string> summary_lines(const Profile& profile) {
  return summary_lines(profile, profile.metric(), total_weight(profile.samples));
}

std::vector<std::string> summary_lines(const Profile& profile, Metric metric, std::uint64_t shown) {
  const bool heap = is_heap(profile.metric());
  const ProfileStats& stats = profile.stats();
  std::vector<std::string> lines{heap ? heap_line(profile) : time_line(profile)};
  // A ring's files also hold the blocks that were live before them, which are no samples of theirs.
  const bool has_only_older_blocks = heap && stats.total == 0;
  if (!has_only_older_blocks) lines.push_back(quality_line(stats, profile.duration_ns));
  if (stats.samples < few_samples && !has_only_older_blocks && stats.heap_sample_bytes != 1 &&
      profile.metric() != Metric::wall_time) {
    lines.push_back(fmt::format("So few samples give rough shares: run for longer, or {}",
                                heap ? "lower PROFRT_HEAP_BYTES" : "raise PROFRT_HZ"));
  }
  if (!profile.filters.empty()) {
    lines.push_back(fmt::format("Showing {}{}: {}", format_weight(shown, unit_of(metric)),
                                heap ? "" : fmt::format(" ({})", text::percent(shown, stats.total)),
                                fmt::join(to_text(profile.filters), ", ")));
  }
  if (heap) {
    lines.push_back(fmt::format("Allocated {} in {}; {} live at the peak, {} at the end",
                                text::bytes(profile.heap.alloc_bytes),
                                text::counted(profile.heap.alloc_count, "allocation"),
                                text::bytes(profile.heap.peak_bytes), text::bytes(profile.heap.live_bytes)));
    if (profile.heap.growth_bytes != profile.heap.live_bytes)
      lines.back() += fmt::format(", of which {} is new", text::bytes(profile.heap.growth_bytes));
  }
  if (profile.base) {
    lines.push_back(fmt::format("Base: {}; {}. {}",
                                format_weight(total_weight(profile.base->samples), unit_of(profile.metric())),
                                text::counted(profile.base->stats.samples, "sample"),
                                quality_line(profile.base->stats, profile.base->duration_ns)));
    if (!profile.base->benchmarks.empty())
      lines.emplace_back("Each benchmark is scaled to the same number of iterations on both sides");
  }
  return lines;
}

}  // namespace profrt::writing
