#pragma once

// The files that PROFRT_KEEP makes. Their names say when they begin, so a range opens only those that it needs.

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "report/model/period.h"
#include "report/read/recording/recording.h"

namespace profrt::reading {

struct RingFile {
  std::filesystem::path path;
  std::string recording;  ///< The same for all chunks of one.
  std::uint64_t start_unix_ns = 0;
};

/// Nothing if the file's name is not that of a ring's chunk.
[[nodiscard]] std::optional<RingFile> as_ring_file(const std::filesystem::path& path);

/// Reads a header. Nothing if the file cannot be used.
using OpenChunk = std::function<std::optional<Process>(const std::filesystem::path&)>;

/// Adds to `recordings` the chunks that the period needs. Returns when all were recorded, in Unix time: from the first
/// file's start to the last sign of life, or to now if a process still runs or `ends_now`.
model::TimeRange open_ring(std::vector<RingFile> files, const model::Period& period, bool ends_now,
                           const OpenChunk& open, std::vector<Process>& recordings);

[[nodiscard]] std::uint64_t now_unix_ns();

}  // namespace profrt::reading
