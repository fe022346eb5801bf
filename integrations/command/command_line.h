#pragma once

#include <functional>

#include "integrations/launch/words.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace profrt::command {

/// Does what the arguments ask. Returns the exit status, or throws launch::Failure.
int run(launch::Words line);

/// Shows `visit` the options as declared, from which the man page and shell completion are made.
void describe_command_line(const std::function<void(const CLI::App&)>& visit);

}  // namespace profrt::command
