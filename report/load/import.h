#pragma once

#include <cstdint>

#include "report/load/load.h"
#include "report/load/namer.h"
#include "report/model/builder.h"
#include "report/recording/reader.h"

namespace profrt::load {

struct Chunk {
  const recording::Process* process;
  std::uint64_t start_ns;  ///< On the timeline.
  recording::ReadOptions options;
};

/// Reads the chunks of one recording, in their order, as a part for Merger::add. Its stacks and regions go into
/// `builder`. Throws recording::ReadError.
[[nodiscard]] model::Profile import_recording(std::span<const Chunk> chunks, const Options& options, Namer& namer,
                                              model::Builder& builder);

}  // namespace profrt::load
