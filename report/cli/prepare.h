#pragma once

#include "report/cli/request.h"
#include "report/load/inputs.h"
#include "report/model/profile.h"

namespace profrt::cli {

/// Loads, selects and shapes: the profile that the request's format is to write. Throws model::Failure.
[[nodiscard]] model::Profile prepare(const Request& request, const load::Inputs& inputs,
                                     const load::Inputs& base_inputs);

/// For --keep-names. Returns warnings.
[[nodiscard]] std::vector<std::string> keep_names(const Request& request, const load::Inputs& inputs);

}  // namespace profrt::cli
