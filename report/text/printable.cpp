#include "report/text/printable.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

namespace profrt::text {
namespace {

constexpr std::string_view ellipsis = "…";

struct Character {
  char32_t code = 0;  ///< 0, which is not printable, for an invalid byte.
  std::size_t size = 1;
};

bool continues(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

Character decode(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto size = static_cast<std::size_t>(std::countl_one(lead));
  if (size == 0) return {lead, 1};
  if (size == 1 || size > 4 || size > text.size()) return {};
  char32_t code = lead & (0x7f >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if (!continues(byte)) return {};
    code = (code << 6) | (byte & 0x3f);
  }
  constexpr std::array<char32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
  if (code < smallest[size] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) return {};
  return {code, size};
}

bool is_printable(char32_t code) {
  const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool separates_or_reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return !control && !separates_or_reorders && code != 0xfffe && code != 0xffff;
}

/// wcwidth would answer for the user's locale, which is often "C" in a container.
std::size_t columns_of(char32_t code) {
  if (code >= 0x300 && code < 0x370) return 0;
  constexpr std::array<std::pair<char32_t, char32_t>, 7> wide{{{0x1100, 0x115f},
                                                               {0x2e80, 0xa4cf},
                                                               {0xac00, 0xd7a3},
                                                               {0xf900, 0xfaff},
                                                               {0xff00, 0xff60},
                                                               {0x1f300, 0x1faff},
                                                               {0x20000, 0x3fffd}}};
  return std::ranges::any_of(wide, [&](auto range) { return code >= range.first && code <= range.second; }) ? 2 : 1;
}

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
  for (std::size_t left = width(text); left > columns;) {
    const Character first = decode(text);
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
