#pragma once

// What Lake leaves beside its outputs about how it made them. None of it is a promised format, so every function here
// may answer "unknown".

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "integrations/launch/words.h"

namespace profrt::command {

/// How a module's generated C was compiled.
struct CompileStep {
  std::string compiler;
  std::filesystem::path source;
  launch::Words flags;
};

/// The command in an output's `.trace` file.
[[nodiscard]] std::optional<std::string> logged_command(const std::filesystem::path& output);

/// Lake logs `CC -c -o OBJECT SOURCE FLAGS` with no quoting, so words are told apart by the known paths and by dashes.
[[nodiscard]] std::optional<CompileStep> parse_compile_command(std::string_view command, const std::string& object);

/// A response file has one quoted word a line.
[[nodiscard]] launch::Words parse_response_file(const std::string& text);
[[nodiscard]] std::string format_response_file(const launch::Words& words);

}  // namespace profrt::command
