#include "symbolize/demanglers/brackets.h"

#include <fmt/format.h>

namespace profrt::symbolize {

std::size_t closing_bracket(std::string_view text, std::size_t open) {
  // Inside parentheses an angle bracket may be a comparison, so it is not counted there.
  int angles = 0;
  int parentheses = 0;
  for (std::size_t i = open; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '(') ++parentheses;
    if (c == ')') --parentheses;
    if (parentheses == 0 && c == '<') ++angles;
    if (parentheses == 0 && c == '>' && text[i - 1] != '-') --angles;
    if (parentheses < 0) break;
    if (angles == 0 && parentheses == 0) return i;
  }
  return std::string_view::npos;
}

std::string bracketed_if_short(std::string_view arguments) {
  return arguments.size() <= longest_kept_arguments ? fmt::format("<{}>", arguments) : "<...>";
}

}  // namespace profrt::symbolize
