#pragma once

#include <cstdint>
#include <string>
#include <utility>

namespace profrt::writing {

/// Numbers as text that a browser reads many times faster than a JSON array. report/viewer/data/unpack.js reads it.
///
/// Each is its distance from the one before, doubled, less one if that is negative. It is written five bits at a time,
/// lowest first: the last as a character from `?` on but for the backslash, whose place `>` takes, and the others as
/// ones from `_` on.
class PackedColumn {
 public:
  void add(std::int64_t value) {
    const std::int64_t step = value - std::exchange(last_, value);
    std::uint64_t rest = step < 0 ? -2 * static_cast<std::uint64_t>(step) - 1 : 2 * static_cast<std::uint64_t>(step);
    for (; rest >= 32; rest /= 32) text_ += static_cast<char>('_' + rest % 32);
    text_ += rest == '\\' - '?' ? '>' : static_cast<char>('?' + rest);
  }

  [[nodiscard]] std::string take() && { return std::move(text_); }

 private:
  std::int64_t last_ = 0;
  std::string text_;
};

}  // namespace profrt::writing
