#pragma once

#include <string>

namespace profrt::symbolize {

/// Keeps the scopes of a C++ function's name, and drops parameter lists, ABI tags and long template arguments.
[[nodiscard]] std::string shorten_cpp(std::string name);

}  // namespace profrt::symbolize
