#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace profrt::base {

/// A string of at most `Capacity - 1` bytes, always terminated. Signal-safe.
template <std::size_t Capacity>
class Text {
 public:
  [[gnu::noinline]] Text& operator<<(std::string_view more) noexcept {
    const std::size_t count = std::min(more.size(), Capacity - 1 - size_);
    overflowed_ |= count < more.size();
    std::copy_n(more.begin(), count, bytes_ + size_);
    size_ += count;
    bytes_[size_] = '\0';
    return *this;
  }

  Text& operator<<(std::uint64_t number) noexcept {
    char digits[20];
    std::size_t first = sizeof digits;
    do {
      digits[--first] = static_cast<char>('0' + number % 10);
      number /= 10;
    } while (number != 0);
    return *this << std::string_view(digits + first, sizeof digits - first);
  }

  /// Appends somebody else's text, which must not be able to move a terminal's cursor or start a line.
  Text& append_printable(std::string_view text) noexcept {
    for (const char& byte : text) {
      const bool is_control = static_cast<unsigned char>(byte) < ' ' || byte == '\x7f';
      *this << (is_control ? std::string_view("?") : std::string_view(&byte, 1));
    }
    return *this;
  }

  /// Appends a number in base 16.
  Text& append_hex(std::uint64_t number) noexcept {
    if (number >= 16) append_hex(number / 16);
    return *this << std::string_view(&"0123456789abcdef"[number % 16], 1);
  }

  void remove_suffix(std::size_t count) noexcept {
    size_ -= std::min(count, size_);
    bytes_[size_] = '\0';
  }

  void clear() noexcept {
    size_ = 0;
    bytes_[0] = '\0';
    overflowed_ = false;
  }

  [[nodiscard]] const char* c_str() const noexcept { return bytes_; }
  [[nodiscard]] std::string_view view() const noexcept { return {bytes_, size_}; }
  [[nodiscard]] bool overflowed() const noexcept { return overflowed_; }

 private:
  char bytes_[Capacity] = {};
  std::size_t size_ = 0;
  bool overflowed_ = false;
};

using Path = Text<4096>;

// string_view::substr can throw, which would need libstdc++; these clamp.
[[nodiscard]] constexpr std::string_view first(std::string_view text, std::size_t count) noexcept {
  text.remove_suffix(text.size() - std::min(count, text.size()));
  return text;
}

[[nodiscard]] constexpr std::string_view skip(std::string_view text, std::size_t count) noexcept {
  text.remove_prefix(std::min(count, text.size()));
  return text;
}

/// Removes the text up to and including the next `separator`, and returns it without the separator.
constexpr std::string_view take_field(std::string_view& text, char separator) noexcept {
  const std::string_view field = first(text, text.find(separator));
  text = skip(text, field.size() + 1);
  return field;
}

/// The whole of `text` as a number in base 10 or 16.
[[nodiscard]] constexpr std::optional<std::uint64_t> parse_number(std::string_view text, unsigned base = 10) noexcept {
  if (text.empty()) return std::nullopt;
  std::uint64_t value = 0;
  for (const char letter : text) {
    const char lower = static_cast<char>(letter | 0x20);
    const unsigned digit = letter >= '0' && letter <= '9' ? letter - '0' : lower >= 'a' ? lower - 'a' + 10 : base;
    if (digit >= base || value > (UINT64_MAX - digit) / base) return std::nullopt;
    value = value * base + digit;
  }
  return value;
}

}  // namespace profrt::base
