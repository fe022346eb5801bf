#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace profrt::launch {

using Words = std::vector<std::string>;

inline void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

[[nodiscard]] inline bool contains(const Words& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

/// The pieces between any of the separators, without empty ones.
[[nodiscard]] Words split(std::string_view text, std::string_view separators);

[[nodiscard]] std::string join(const Words& words, std::string_view separator);

/// Text that a POSIX shell reads as these words. Only words that need quotes get them.
[[nodiscard]] std::string shell_line(const Words& words);

}  // namespace profrt::launch
