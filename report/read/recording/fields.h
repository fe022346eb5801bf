#pragma once

#include <cstdint>
#include <exception>
#include <limits>
#include <string_view>

namespace profrt::reading {

/// A record whose checksum holds, but which makes no sense. It costs that record alone.
struct MalformedRecord : std::exception {};

/// Reads a record's fields in order. Throws MalformedRecord past their end, or for a value out of range.
class Fields {
 public:
  explicit Fields(std::string_view content) : rest_(content) {}

  std::uint64_t number(std::uint64_t largest = std::numeric_limits<std::uint64_t>::max()) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<std::uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte >= 0x80) continue;
      if (value > largest) break;
      return value;
    }
    throw MalformedRecord();
  }

  /// A record of an earlier release ends before the fields that were added since.
  [[nodiscard]] bool is_at_end() const { return rest_.empty(); }

  /// For a field that was added to its record later. In an older file padding, or nothing, is in its place.
  std::uint64_t number_or_zero(std::uint64_t largest = std::numeric_limits<std::uint64_t>::max()) {
    return rest_.empty() ? 0 : number(largest);
  }
  std::string_view text_or_empty() { return rest_.empty() ? std::string_view{} : text(); }

  std::uint32_t id() { return static_cast<std::uint32_t>(number(std::numeric_limits<std::uint32_t>::max())); }

  /// Small enough that sums of very many cannot overflow: over two years.
  std::uint64_t nanoseconds() { return number(std::uint64_t{1} << 56); }
  std::uint64_t microseconds_as_ns() { return number(std::uint64_t{1} << 46) * 1000; }

  std::string_view text() {
    const std::uint64_t size = number();
    if (size > rest_.size()) throw MalformedRecord();
    const std::string_view result = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return result;
  }

 private:
  std::string_view rest_;
};

}  // namespace profrt::reading
