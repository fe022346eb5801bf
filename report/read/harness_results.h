#pragma once

// The time of one iteration as Rust's harnesses measured it. They tell the runtime nothing, and run for a fixed time,
// so samples alone cannot say how fast a benchmark is.

#include <filesystem>
#include <istream>
#include <vector>

#include "report/read/names/kept_run.h"
#include "report/read/recording/recording.h"

namespace profrt::reading {

/// From what libtest printed, in that order. Other text is passed over.
[[nodiscard]] std::vector<Timing> read_libtest_timings(std::istream& output);

/// The folders in which criterion may have left the results of the executable at `program`.
[[nodiscard]] std::vector<std::filesystem::path> criterion_folders(const std::filesystem::path& program);

/// The results in `folder` that were written while `process` ran, in that order.
[[nodiscard]] std::vector<Timing> read_criterion_timings(const std::filesystem::path& folder, const Process& process);

}  // namespace profrt::reading
