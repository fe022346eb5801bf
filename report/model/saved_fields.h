#pragma once

// The order of a saved profile's fields, for both writing and reading. Changing it needs a new version.
// Sections may be added at the end: a reader takes those that the file has, and ignores what follows the last it knows.

#include <cstdint>
#include <string_view>
#include <type_traits>

#include "report/model/profile.h"

namespace profrt::saved {

inline constexpr std::string_view extension = ".profrtz";
inline constexpr std::string_view magic = "profrtz\n";
inline constexpr std::uint8_t version = 1;

/// Calls `visit` with the fields of `r`, which may be const.
template <typename Record, typename Visit>
void visit_fields(Record& r, Visit& visit) {
  using Plain = std::remove_const_t<Record>;
  if constexpr (std::is_same_v<Plain, model::SourceFile>) {
    visit(r.path);
  } else if constexpr (std::is_same_v<Plain, model::HarnessResult>) {
    visit(r.kind, r.name, r.process, r.end_ns);
  } else if constexpr (std::is_same_v<Plain, model::IterationCount>) {
    visit(r.process, r.benchmark, r.iterations, r.advice);
  } else if constexpr (std::is_same_v<Plain, model::Module>) {
    visit(r.name, r.path);
  } else if constexpr (std::is_same_v<Plain, model::Function>) {
    visit(r.name, r.full_name, r.file, r.line, r.module, r.category, r.nameless);
  } else if constexpr (std::is_same_v<Plain, model::Frame>) {
    visit(r.function, r.file, r.line, r.inlined);
  } else if constexpr (std::is_same_v<Plain, model::Stack>) {
    visit(r.parent, r.frame);
  } else if constexpr (std::is_same_v<Plain, model::Process>) {
    visit(r.pid, r.name, r.command, r.start_ns, r.duration_ns);
  } else if constexpr (std::is_same_v<Plain, model::Thread>) {
    visit(r.process, r.tid, r.name);
  } else if constexpr (std::is_same_v<Plain, model::Region>) {
    visit(r.parent, r.name);
  } else if constexpr (std::is_same_v<Plain, model::Sample>) {
    visit(r.stack, r.thread, r.region, r.metric, r.waiting, r.time_ns, r.weight, r.count);
  } else if constexpr (std::is_same_v<Plain, model::HeapPoint>) {
    visit(r.time_ns, r.live_bytes);
  } else if constexpr (std::is_same_v<Plain, model::ProfileStats>) {
    visit(r.clock, r.requested_hz, r.heap_sample_bytes, r.samples, r.dropped_samples, r.cpu_ns, r.paused_ns,
          r.overhead_ns, r.total, r.incomplete, r.unsampled, r.waiting, r.waiting_samples);
  } else {
    visit(r.metric, r.started_unix_ns, r.duration_ns, r.slice_ns, r.stats, r.filters, r.warnings, r.files, r.modules,
          r.functions, r.frames, r.stacks, r.processes, r.threads, r.regions, r.samples, r.heap_over_time);
  }
}

/// The section that follows the profile's fields. `profile` may be const.
template <typename Profile, typename Visit>
void visit_comparison_section(Profile& profile, Visit& visit) {
  visit(profile.language, profile.harness_results, profile.iteration_counts);
  for (auto& file : profile.files) visit(file.modified_ns, file.checksums);
}

}  // namespace profrt::saved
