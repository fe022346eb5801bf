#pragma once

// The order of a saved profile's fields, for both writing and reading. Changing it needs a new version.

#include <cstdint>
#include <string_view>
#include <type_traits>

#include "report/model/profile.h"

namespace profrt::saved {

inline constexpr std::string_view magic = "profrtz\n";
inline constexpr std::uint8_t version = 1;

/// Calls `visit` with the fields of `r`, which may be const.
template <typename Record, typename Visit>
void visit_fields(Record& r, Visit& visit) {
  using Plain = std::remove_const_t<Record>;
  if constexpr (std::is_same_v<Plain, model::Module>) {
    visit(r.name, r.path);
  } else if constexpr (std::is_same_v<Plain, model::Function>) {
    visit(r.name, r.full_name, r.file, r.line, r.module, r.origin, r.nameless);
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
  } else if constexpr (std::is_same_v<Plain, model::Trust>) {
    visit(r.clock, r.requested_hz, r.heap_sample_bytes, r.samples, r.dropped_samples, r.cpu_ns, r.paused_ns,
          r.overhead_ns, r.total, r.incomplete, r.unsampled, r.waiting, r.waiting_samples);
  } else {
    visit(r.metric, r.started_unix_ns, r.duration_ns, r.slice_ns, r.trust, r.filters, r.warnings, r.files, r.modules,
          r.functions, r.frames, r.stacks, r.processes, r.threads, r.regions, r.samples, r.heap_over_time);
  }
}

}  // namespace profrt::saved
