#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>

#include "report/read/inputs.h"

namespace profrt::cli {

/// Throws model::Failure if writing to `output` would destroy a recording or one of the `inputs`.
void check_output(const std::filesystem::path& output, const reading::Inputs& inputs);

/// Replaces `file` only once all of it is written. Throws model::Failure.
void write_file(const std::filesystem::path& file, const std::function<void(std::ostream&)>& write);

}  // namespace profrt::cli
