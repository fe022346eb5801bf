#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace profrt::text {

/// Reads source files, each once.
class SourceFiles {
 public:
  /// Printable lines, with spaces for tabs. Empty unless `path` is a regular file of at most 16 MiB.
  [[nodiscard]] std::span<const std::string> lines(const std::string& path);

  /// Counts from 1. Empty if there is no such line.
  [[nodiscard]] std::string_view line(const std::string& path, std::uint32_t number);

 private:
  std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace profrt::text
