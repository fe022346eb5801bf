#pragma once

#include <string>

#include "integrations/launch/words.h"

namespace profrt::cargo {

/// Cargo's arguments for the user's `run`, `bench` or `test`. They build in a profile of our own, which inherits from
/// the one that the user asked for, so that target/profrt is the only folder written.
[[nodiscard]] launch::Words cargo_arguments(const std::string& subcommand, const launch::Words& users_arguments);

}  // namespace profrt::cargo
