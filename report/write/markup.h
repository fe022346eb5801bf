#pragma once

#include <string>
#include <string_view>

namespace profrt::writing {

/// Printable text as the content of an HTML or XML element, or of a quoted attribute.
[[nodiscard]] inline std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    if (std::string_view("<>&\"'").find(byte) == std::string_view::npos) {
      escaped += byte;
    } else {
      escaped += "&#" + std::to_string(byte) + ';';
    }
  }
  return escaped;
}

}  // namespace profrt::writing
