#pragma once

#include "report/cli/command.h"

namespace profrt::cli {

/// The command that gives, from any folder, the text report of what a page holds. The page adds its reader's choices.
/// The metric and the time range are left to it.
[[nodiscard]] writing::PageCommand command_for_page(const Command& command, const reading::Inputs& inputs,
                                                    const model::Profile& profile);

}  // namespace profrt::cli
