#pragma once

// The protobuf messages of a saved profile, for both writing and reading. docs/report.md says how they are encoded.
// Stored files depend on these numbers. Add fields, and never change the meaning of one.

#include <cstdint>
#include <string_view>
#include <type_traits>

#include "report/model/profile.h"

namespace profrt::saved {

inline constexpr std::string_view extension = ".profrtz";
inline constexpr std::string_view magic = "profrtz\n";
inline constexpr std::uint8_t version = 2;

/// An index that may be `none`. It is stored as one more, so that `none` is 0.
template <typename Id>
struct Optional {
  Id& id;
};
template <typename Id>
Optional(Id&) -> Optional<Id>;

/// In `Columns`, the index of an earlier row, or `none` for one before the first. It is stored as the distance back,
/// which is mostly 1: zlib is slow on indices, and gains little.
template <typename Id>
struct Earlier {
  Id& id;
};
template <typename Id>
Earlier(Id&) -> Earlier<Id>;

/// A table of numbers, which may have millions of entries. It is one message, with a packed field for each column.
template <typename Table>
struct Columns {
  Table& table;
};
template <typename Table>
Columns(Table&) -> Columns<Table>;

template <typename Record, typename Plain>
concept Is = std::is_same_v<std::remove_const_t<Record>, Plain>;

// Each calls `field` with the number and the value of every field of `r`, which may be const.

void visit_fields(Is<model::ProfileStats> auto& r, auto&& field) {
  field(1, r.clock);
  field(2, r.requested_hz);
  field(3, r.heap_sample_bytes);
  field(4, r.thinning);
  field(5, r.samples);
  field(6, r.dropped_samples);
  field(7, r.cpu_ns);
  field(8, r.paused_ns);
  field(9, r.overhead_ns);
  field(10, r.total);
  field(11, r.incomplete);
  field(12, r.unsampled);
  field(13, r.loading);
  field(14, r.waiting);
  field(15, r.waiting_samples);
  field(16, r.ready);
  field(17, r.watches_waits);
}

void visit_fields(Is<model::SampleType> auto& r, auto&& field) {
  field(1, r.metric);
  field(2, r.stats);
}

void visit_fields(Is<model::Warning> auto& r, auto&& field) {
  field(1, r.kind);
  field(2, r.arguments);
  field(3, r.diagnostic);
}

void visit_fields(Is<model::Filter> auto& r, auto&& field) {
  field(1, r.kind);
  field(2, r.argument);
}

void visit_fields(Is<model::SourceFile> auto& r, auto&& field) {
  field(1, r.path);
  field(2, r.modified_ns);
  field(3, r.checksums);
}

void visit_fields(Is<model::Module> auto& r, auto&& field) {
  field(1, r.name);
  field(2, r.path);
}

void visit_fields(Is<model::Mapping> auto& r, auto&& field) {
  field(1, r.module);
  field(2, r.build_id);
  field(3, r.start);
  field(4, r.limit);
  field(5, r.file_offset);
  field(6, r.file_size);
  field(7, r.modified_ns);
  field(8, r.fingerprint);
}

void visit_fields(Is<model::Location> auto& r, auto&& field) {
  field(1, Optional{r.mapping});
  field(2, r.address);
}

void visit_fields(Is<model::Function> auto& r, auto&& field) {
  field(1, r.name);
  field(2, r.full_name);
  field(3, Optional{r.file});
  field(4, r.line);
  field(5, Optional{r.module});
  field(6, r.category);
  field(7, r.nameless);
  field(8, r.owner);
}

void visit_fields(Is<model::Frame> auto& r, auto&& field) {
  field(1, r.function);
  field(2, Optional{r.file});
  field(3, r.line);
  field(4, r.inlined);
  field(5, Optional{r.location});
  field(10, r.role);
  field(11, r.candidates.first);
  field(12, r.candidates.last);
}

void visit_fields(Is<model::Stack> auto& r, auto&& field) {
  field(1, Earlier{r.parent});
  field(2, r.frame);
}

void visit_fields(Is<model::Process> auto& r, auto&& field) {
  field(1, r.pid);
  field(2, r.name);
  field(3, r.command);
  field(4, r.start_ns);
  field(5, r.duration_ns);
  field(10, r.started_unix_ns);
  field(11, r.run_id);
}

void visit_fields(Is<model::Thread> auto& r, auto&& field) {
  field(1, r.process);
  field(2, r.tid);
  field(3, r.name);
}

void visit_fields(Is<model::Region> auto& r, auto&& field) {
  field(1, Optional{r.parent});
  field(2, r.name);
}

void visit_fields(Is<model::Label> auto& r, auto&& field) {
  field(1, Optional{r.parent});
  field(2, r.key);
  field(3, r.value);
}

void visit_fields(Is<model::Sample> auto& r, auto&& field) {
  field(1, r.stack);
  field(2, r.thread);
  field(3, Optional{r.region});
  field(4, Optional{r.labels});
  field(5, Optional{r.heap});
  field(6, r.waiting);
  field(7, r.time_ns);
  field(8, r.weight);
  field(9, r.count);
  field(10, r.wait);
  field(11, r.small_transfer);
}

void visit_fields(Is<model::HeapValues> auto& r, auto&& field) {
  field(1, r.alloc_bytes);
  field(2, r.alloc_count);
  field(3, r.live_bytes);
  field(4, r.peak_bytes);
  field(5, r.growth_bytes);
  field(6, r.live_count);
  field(7, r.lifetime.born_ns);
  field(8, r.lifetime.from_ns);
  field(9, r.lifetime.until_ns);
  field(10, r.lifetime.bytes);
  field(11, r.lifetime.count);
  field(12, r.lifetime.doubt_ns);
}

void visit_fields(Is<model::HeapPoint> auto& r, auto&& field) {
  field(1, r.time_ns);
  field(2, r.live_bytes);
}

void visit_fields(Is<model::HarnessResult> auto& r, auto&& field) {
  field(1, r.kind);
  field(2, r.name);
  field(3, r.process);
  field(4, r.end_ns);
}

void visit_fields(Is<model::IterationCount> auto& r, auto&& field) {
  field(1, r.process);
  field(2, r.benchmark);
  field(3, r.iterations);
  field(4, r.advice);
}

void visit_fields(Is<model::Profile> auto& r, auto&& field) {
  field(1, r.sample_types);
  field(2, r.language);
  field(3, r.started_unix_ns);
  field(4, r.duration_ns);
  field(5, r.slice_ns);
  field(7, r.warnings);
  field(8, r.files);
  field(9, r.modules);
  field(10, r.mappings);
  field(11, Columns{r.locations});
  field(12, r.functions);
  field(13, Columns{r.frames});
  field(14, Columns{r.stacks});
  field(15, r.processes);
  field(16, r.threads);
  field(17, r.regions);
  field(18, r.labels);
  field(19, Columns{r.samples});
  field(20, Columns{r.heap_values});
  field(21, Columns{r.heap_over_time});
  field(22, r.harness_results);
  field(23, r.iteration_counts);
  field(24, r.filters);
}

}  // namespace profrt::saved
