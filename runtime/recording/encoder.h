#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace profrt::recording {

/// Writes a record's fields, or with no buffer just measures them. It never writes past the buffer. Signal-safe.
class Encoder {
 public:
  Encoder() = default;
  explicit Encoder(std::span<std::uint8_t> buffer) noexcept : buffer_(buffer) {}

  /// LEB128.
  [[gnu::noinline]] void number(std::uint64_t value) noexcept {
    for (; value >= 0x80; value >>= 7) byte(static_cast<std::uint8_t>(value | 0x80));
    byte(static_cast<std::uint8_t>(value));
  }

  void bytes(std::span<const std::uint8_t> data) noexcept {
    number(data.size());
    fields(data);
  }

  /// What another Encoder wrote.
  [[gnu::noinline]] void fields(std::span<const std::uint8_t> data) noexcept {
    for (const std::uint8_t value : data) byte(value);
  }

  void text(std::string_view text) noexcept {
    number(text.size());
    characters(text);
  }

  /// Part of a text, whose length has gone before.
  void characters(std::string_view text) noexcept {
    fields({reinterpret_cast<const std::uint8_t*>(text.data()), text.size()});
  }

  [[nodiscard]] std::size_t size() const noexcept { return size_; }

 private:
  void byte(std::uint8_t value) noexcept {
    if (size_ < buffer_.size()) buffer_[size_] = value;
    ++size_;
  }

  std::span<std::uint8_t> buffer_;
  std::size_t size_ = 0;
};

}  // namespace profrt::recording
