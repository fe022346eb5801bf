#include "report/text/printable.h"

#include <fmt/format.h>
#include <utf8proc.h>

namespace profrt::text {
namespace {

constexpr std::string_view ellipsis = "…";

struct Character {
  char32_t code = 0;  ///< 0, which is not printable, for an invalid byte.
  std::size_t size = 1;
};

Character decode(std::string_view text) {
  utf8proc_int32_t code = 0;
  const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
  return size > 0 ? Character{static_cast<char32_t>(code), static_cast<std::size_t>(size)} : Character{};
}

bool is_printable(char32_t code) {
  const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool separates_or_reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return !control && !separates_or_reorders && code != 0xfffe && code != 0xffff;
}

/// wcwidth would answer for the user's locale, which is often "C" in a container.
std::size_t columns_of(char32_t code) { return utf8proc_charwidth(static_cast<utf8proc_int32_t>(code)); }

std::string_view head(std::string_view text, std::size_t columns) {
  std::size_t end = 0;
  while (end < text.size()) {
    const Character next = decode(text.substr(end));
    if (columns_of(next.code) > columns) break;
    columns -= columns_of(next.code);
    end += next.size;
  }
  return text.substr(0, end);
}

std::string_view tail(std::string_view text, std::size_t columns) {
  for (std::size_t left = width(text); !text.empty();) {
    const Character first = decode(text);
    // A combining mark goes with the character before it.
    if (left <= columns && columns_of(first.code) > 0) break;
    left -= columns_of(first.code);
    text.remove_prefix(first.size);
  }
  return text;
}

}  // namespace

std::string printable(std::string_view bytes) {
  std::string result;
  result.reserve(bytes.size());
  while (!bytes.empty()) {
    const auto [code, size] = decode(bytes);
    if (is_printable(code)) {
      result += bytes.substr(0, size);
    } else {
      for (const char byte : bytes.substr(0, size))
        result += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    }
    bytes.remove_prefix(size);
  }
  return result;
}

std::size_t width(std::string_view text) {
  std::size_t columns = 0;
  while (!text.empty()) {
    const Character first = decode(text);
    columns += columns_of(first.code);
    text.remove_prefix(first.size);
  }
  return columns;
}

std::string fit(std::string_view text, std::size_t columns) {
  if (width(text) <= columns) return std::string(text);
  if (columns == 0) return {};
  const std::size_t first = (columns - 1) / 2;
  return fmt::format("{}{}{}", head(text, first), ellipsis, tail(text, columns - 1 - first));
}

std::string fit_start(std::string_view text, std::size_t columns) {
  if (width(text) <= columns) return std::string(text);
  return columns == 0 ? std::string() : fmt::format("{}{}", head(text, columns - 1), ellipsis);
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace profrt::text
