#pragma once

#include <string>

#include "integrations/launch/installation.h"
#include "integrations/launch/process.h"
#include "integrations/launch/profiled_run.h"

namespace profrt::launch {

/// What loads the runtime into programs that were not linked with it, keeping the user's own settings.
/// `companion` is another library of the installation, to load beside it.
[[nodiscard]] Variables preload_variables(const Installation& installation, const RunOptions& options,
                                          const std::string& companion = "");

/// `library` first, so that its hooks come before another allocator's, then the user's list less any other runtime.
[[nodiscard]] std::string preload_list(const std::string& library, const std::string& users_list);

}  // namespace profrt::launch
