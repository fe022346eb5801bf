#include "report/write/svg/captions.h"

#include <sstream>

#include "report/text/printable.h"

namespace profrt::writing {
namespace {

/// Empty if the name has no scope outside brackets. A closure stays with the function that it is in.
std::string_view without_outer_scope(std::string_view name) {
  int nesting = 0;
  for (std::size_t at = 0; at + 2 < name.size(); ++at) {
    const char byte = name[at];
    if (byte == '<' || byte == '(' || byte == '[') ++nesting;
    if (byte == '>' || byte == ')' || byte == ']') --nesting;
    if (nesting != 0) continue;
    if (byte == '.') return name.substr(at + 1);
    if (byte == ':' && name[at + 1] == ':' && name[at + 2] != '{') return name.substr(at + 2);
  }
  return {};
}

}  // namespace

std::string fit_name(std::string_view name, std::size_t columns) {
  const bool is_address = name.find("+0x") != std::string_view::npos;
  // Lean's note of where a function was specialized.
  if (text::width(name) > columns) name = name.substr(0, name.find(" [at "));
  while (!is_address && text::width(name) > columns && !without_outer_scope(name).empty()) {
    name = without_outer_scope(name);
  }
  return text::fit_start(name, columns);
}

std::vector<std::string> wrap(std::span<const std::string> lines, std::size_t columns) {
  std::vector<std::string> wrapped;
  for (const std::string& line : lines) {
    std::istringstream words(line);
    bool first = true;
    for (std::string word; words >> word; first = false) {
      if (first || text::width(wrapped.back()) + 1 + text::width(word) > columns) {
        wrapped.push_back(text::fit(word, columns));
      } else {
        wrapped.back().append(1, ' ').append(word);
      }
    }
  }
  return wrapped;
}

}  // namespace profrt::writing
