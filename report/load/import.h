#pragma once

#include <cstdint>

#include "report/load/load.h"
#include "report/load/namer.h"
#include "report/model/builder.h"
#include "report/recording/reader.h"

namespace profrt::load {

/// Reads one recording, which starts at `start_ns` on the timeline, as a part for Merger::add. Its stacks and regions
/// go into `builder`. Throws recording::ReadError.
[[nodiscard]] model::Profile import_recording(const recording::Process& process, std::uint64_t start_ns,
                                              recording::ReadOptions read_options, const Options& options, Namer& namer,
                                              model::Builder& builder);

}  // namespace profrt::load
