#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "symbolize/symbolizer.h"

namespace profrt::symbolize {

/// Names generated code from a file of `START SIZE name` lines, in which a later line replaces earlier ones.
/// A file older than the process is an earlier process's, and is not used.
[[nodiscard]] std::vector<InlineChain> resolve_from_perf_map(const std::filesystem::path& path,
                                                             std::uint64_t started_unix_ns,
                                                             std::span<const std::uint64_t> addresses,
                                                             std::vector<std::string>& warnings);

}  // namespace profrt::symbolize
