#pragma once

// The commands that `lake --verbose` shows as trace messages.

#include <string>
#include <string_view>
#include <vector>

#include "integrations/launch/words.h"

namespace profrt::command {

/// The commands in Lake's output that name an output file first, as `CC -c -o FILE ...` and `CC -o FILE ...` do.
[[nodiscard]] std::vector<launch::Words> logged_commands(std::string_view log);

/// Lake quotes nothing. So a space ends a word unless it is in the name of a file that exists, or is followed by
/// something that could be neither a flag, nor a flag's value, nor a file.
[[nodiscard]] launch::Words split_logged_command(std::string_view line);

/// A response file has one quoted word a line.
[[nodiscard]] launch::Words parse_response_file(const std::string& text);
[[nodiscard]] std::string format_response_file(const launch::Words& words);

}  // namespace profrt::command
