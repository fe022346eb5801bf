#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace profrt::launch {

/// The file's bytes; empty if it cannot be read.
[[nodiscard]] inline std::string contents(const std::filesystem::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return bytes.str();
}

}  // namespace profrt::launch
