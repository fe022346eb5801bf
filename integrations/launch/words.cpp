#include "integrations/launch/words.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

namespace profrt::launch {
namespace {

bool is_plain(unsigned char c) {
  return std::isalnum(c) != 0 || c >= 0x80 || std::string_view("_-+=/.,:@%").find(c) != std::string_view::npos;
}

std::string shell_word(const std::string& word) {
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace

Words split(std::string_view text, std::string_view separators) {
  Words words;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    if (end > start) words.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return words;
}

std::string join(const Words& words, std::string_view separator) {
  return fmt::format("{}", fmt::join(words, separator));
}

std::string shell_line(const Words& words) {
  Words quoted(words.size());
  std::ranges::transform(words, quoted.begin(), shell_word);
  return join(quoted, " ");
}

}  // namespace profrt::launch
