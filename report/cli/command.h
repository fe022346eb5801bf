#pragma once

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "report/pipeline/request.h"

namespace profrt::cli {

/// The command line is wrong.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// All that a command line asks for: a report, of which files, and where it is to go.
struct Command : pipeline::Request {
  std::vector<std::filesystem::path> paths;
  std::optional<std::filesystem::path> base;
  std::optional<std::filesystem::path> output;
  std::string from_text;  ///< As typed, or empty.
  std::string to_text;
  bool open = false;
  bool keep_names = false;  ///< And write no report.
};

/// Nothing if the command line asked for help or the version, which is then printed. Throws UsageError.
[[nodiscard]] std::optional<Command> parse(int argc, const char* const* argv);

}  // namespace profrt::cli
