#pragma once

// From files to a profile that is ready to write. It prints nothing and keeps no state from one call to the next.

#include <optional>
#include <vector>

#include "report/model/profile.h"
#include "report/pipeline/request.h"
#include "report/read/inputs.h"

namespace profrt::pipeline {

/// Loads, selects and shapes: the profile that the request's format is to write. For the page, those of the run's other
/// metrics follow. Throws model::Failure.
[[nodiscard]] std::vector<model::Profile> prepare(const Request& request, const reading::Inputs& inputs,
                                                  const std::optional<reading::Inputs>& base = std::nullopt);

/// Only keeps the names for after a rebuild.
[[nodiscard]] std::vector<model::Warning> keep_names(const Request& request, const reading::Inputs& inputs);

}  // namespace profrt::pipeline
