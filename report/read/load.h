#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "report/model/lifetimes.h"
#include "report/model/profile.h"
#include "report/read/inputs.h"
#include "report/read/names/symbolicator.h"

namespace profrt::reading {

using model::TimeRange;

struct Options {
  symbolize::Options symbols;
  model::Period period;
  bool timeline = true;                 ///< If not, all samples fall into one slice, which is faster.
  bool addresses = true;                ///< If not, frames have no locations, which makes for fewer stacks.
  std::optional<model::Metric> metric;  ///< What to weigh samples by. Without it, that of the first mode.
  bool all_metrics = false;             ///< Keep the samples of every mode that all inputs have.
  bool may_be_empty = false;            ///< A period with no sample is only a warning.
  std::optional<std::filesystem::path> libtest_output;  ///< What libtest printed in this run.
  OnProgress on_progress = [](const std::string&) {};
};

/// Reads, names and merges, keeping every frame.
/// Names are kept for later reports: see Store.
/// Throws model::Failure if the inputs hold no sample, or lack the metric, or differ in their first mode.
[[nodiscard]] model::Profile load(const Inputs& inputs, const Options& options);

/// What `load` gives for one metric, from a profile that was loaded with `all_metrics`. Throws as it does.
[[nodiscard]] model::Profile in_metric(model::Profile profile, model::Metric metric, const Inputs& inputs);

/// Only keeps the names of recordings, which may be empty or of several modes.
[[nodiscard]] std::vector<model::Warning> keep_names(const Inputs& inputs, const Options& options);

}  // namespace profrt::reading
