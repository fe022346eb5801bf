#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "report/model/profile.h"
#include "report/read/inputs.h"
#include "report/read/names/symbolicator.h"

namespace profrt::reading {

/// On the profile's timeline. The end is not part of it.
struct TimeRange {
  std::uint64_t from_ns = 0;
  std::uint64_t to_ns = UINT64_MAX;

  [[nodiscard]] bool contains(std::uint64_t time_ns) const { return time_ns >= from_ns && time_ns < to_ns; }
  friend bool operator==(const TimeRange&, const TimeRange&) = default;
};

struct Options {
  symbolize::Options symbols;
  TimeRange range;
  bool timeline = true;                                 ///< If not, all samples fall into one slice, which is faster.
  std::optional<model::Metric> metric;                  ///< Picks one of a recording's modes. Without it, the first.
  std::optional<std::filesystem::path> libtest_output;  ///< What libtest printed in this run.
  OnProgress on_progress = [](const std::string&) {};
};

/// Reads, names and merges, keeping every frame. A heap profile's samples are of several metrics.
/// Names are kept for later reports: see Store.
/// Throws model::Failure if the inputs hold no sample or are of several modes.
[[nodiscard]] model::Profile load(const Inputs& inputs, const Options& options);

/// Only keeps the names of recordings, which may be empty or of several modes. Returns warnings.
[[nodiscard]] std::vector<std::string> keep_names(const Inputs& inputs, const Options& options);

}  // namespace profrt::reading
