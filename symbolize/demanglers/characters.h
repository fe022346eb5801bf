#pragma once

// Symbols are bytes: nothing here depends on the locale.

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace profrt::symbolize {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_alphanumeric(char c) { return is_digit(c) || is_lower(c) || is_upper(c); }
constexpr bool is_word(char c) { return is_alphanumeric(c) || c == '_'; }
constexpr bool is_lower_hex(char c) { return is_digit(c) || (c >= 'a' && c <= 'f'); }

inline bool is_number(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }

/// Whether `text` is `prefix` and then a number.
inline bool is_numbered(std::string_view text, std::string_view prefix) {
  return text.starts_with(prefix) && is_number(text.substr(prefix.size()));
}

/// Removes `prefix` from `text` if it is there.
inline bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Removes and returns the number that `text` starts with.
inline std::optional<std::uint64_t> consume_number(std::string_view& text, int base = 10) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc{}) return std::nullopt;
  text.remove_prefix(end - text.data());
  return value;
}

/// The value of the first `digits` characters, if all are lower-case hexadecimal.
inline std::optional<std::uint64_t> leading_hex(std::string_view text, std::size_t digits) {
  text = text.substr(0, digits);
  if (text.size() != digits || !std::ranges::all_of(text, is_lower_hex)) return std::nullopt;
  return consume_number(text, 16);
}

/// Returns false, and appends nothing, if `code` is not a Unicode scalar value.
inline bool append_utf8(std::string& text, std::uint64_t code) {
  if (code > INT32_MAX || !utf8proc_codepoint_valid(static_cast<utf8proc_int32_t>(code))) return false;
  std::array<utf8proc_uint8_t, 4> bytes{};
  text.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data()));
  return true;
}

inline void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
}

}  // namespace profrt::symbolize
