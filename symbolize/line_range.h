#pragma once

#include <compare>
#include <cstdint>

namespace profrt::symbolize {

/// Lines of a source file, counted from 1, with both ends included. Both are 0 for none.
struct LineRange {
  std::uint32_t first = 0;
  std::uint32_t last = 0;

  [[nodiscard]] bool empty() const { return first == 0; }
  [[nodiscard]] bool is_one_line() const { return first != 0 && first == last; }
  [[nodiscard]] bool contains(std::uint32_t line) const { return first != 0 && first <= line && line <= last; }

  friend auto operator<=>(const LineRange&, const LineRange&) = default;
};

}  // namespace profrt::symbolize
