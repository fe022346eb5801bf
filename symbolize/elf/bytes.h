#pragma once

// Reads that cannot leave a buffer, whatever offsets and sizes a file claims.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace profrt::symbolize {

/// As much of the range as lies inside `bytes`.
inline std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size = UINT64_MAX) {
  return offset <= bytes.size() ? bytes.substr(offset, size) : std::string_view{};
}

template <typename T>
std::optional<T> read_at(std::string_view bytes, std::uint64_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(T)) return std::nullopt;
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof(T));
  return value;
}

/// Empty unless a NUL ends it.
inline std::string_view string_at(std::string_view bytes, std::uint64_t offset) {
  bytes = slice(bytes, offset);
  const std::size_t end = bytes.find('\0');
  return end == std::string_view::npos ? std::string_view{} : bytes.substr(0, end);
}

/// Calls `visit(entry, index)` for each whole entry of a table.
template <typename T, typename Visit>
void for_each_entry(std::string_view table, Visit visit) {
  for (std::size_t i = 0; i < table.size() / sizeof(T); ++i) visit(*read_at<T>(table, i * sizeof(T)), i);
}

inline std::string to_hex(std::string_view bytes) {
  return fmt::format("{:02x}",
                     fmt::join(std::span(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()), ""));
}

}  // namespace profrt::symbolize
