#pragma once

#include <cstdint>

#include "report/model/builder.h"
#include "report/read/heap_ends.h"
#include "report/read/load.h"
#include "report/read/names/symbolicator.h"
#include "report/read/recording/reader.h"

namespace profrt::reading {

struct Chunk {
  const Process* process;
  ReadOptions options;
};

/// Reads the chunks of one recording, in their order, as a part for Merger::add. Its stacks and regions go into
/// `builder`. It has no process if a ring has removed them all meanwhile. Throws ReadError, and model::Failure if it
/// lacks the metric.
[[nodiscard]] model::Profile import_recording(std::span<const Chunk> chunks, const Options& options, TimeRange range,
                                              Symbolicator& symbolicator, model::Builder& builder, HeapEnds& heap_ends);

}  // namespace profrt::reading
