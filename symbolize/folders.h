#pragma once

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <ranges>
#include <string_view>
#include <vector>

namespace profrt::symbolize {

using Paths = std::vector<std::filesystem::path>;

/// What a folder holds, in order of name; nothing if it cannot be read.
inline Paths entries_of(const std::filesystem::path& folder) {
  Paths entries;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    entries.push_back(entry->path());
  }
  std::ranges::sort(entries);
  return entries;
}

/// The folders of a list such as `a:b`.
inline Paths split_search_path(std::string_view list) {
  Paths folders;
  for (const auto folder : std::views::split(list, ':')) {
    if (!folder.empty()) folders.emplace_back(folder.begin(), folder.end());
  }
  return folders;
}

/// Empty if the variable is not set.
inline std::string_view environment_value(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace profrt::symbolize
