#pragma once

#include <functional>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace profrt::cli {

/// Shows `visit` the command line's declaration, from which the man page and shell completion are made.
void describe_command_line(const std::function<void(const CLI::App&)>& visit);

}  // namespace profrt::cli
