#pragma once

#include <cstdint>
#include <span>

#include "runtime/os/memory.h"

namespace profrt::unwind {

/// Reads DWARF's encodings from a readable range. Past the end, or on an encoding it does not know, it yields zeros and
/// stays failed, so a caller need only check once. Signal-safe.
class ByteReader {
 public:
  ByteReader() = default;
  explicit ByteReader(os::AddressRange range) noexcept : at_(range.low), end_(range.high), failed_(at_ > end_) {}

  [[nodiscard]] bool failed() const noexcept { return failed_; }
  [[nodiscard]] bool at_end() const noexcept { return at_ >= end_; }
  [[nodiscard]] std::uintptr_t position() const noexcept { return at_; }
  [[nodiscard]] std::span<const std::uint8_t> rest() const noexcept {
    return {reinterpret_cast<const std::uint8_t*>(at_), at_end() ? 0 : end_ - at_};
  }

  void fail() noexcept {
    failed_ = true;
    at_ = end_;
  }

  template <typename T>
  T fixed() noexcept {
    if (failed_ || sizeof(T) > end_ - at_) {
      fail();
      return 0;
    }
    at_ += sizeof(T);
    return os::peek<T>(at_ - sizeof(T));
  }

  std::uint8_t byte() noexcept { return fixed<std::uint8_t>(); }
  std::uint64_t uleb() noexcept { return leb(false); }
  std::int64_t sleb() noexcept { return static_cast<std::int64_t>(leb(true)); }

  /// The next `size` bytes, as a reader of their own.
  ByteReader take(std::uint64_t size) noexcept {
    if (failed_ || size > end_ - at_) {
      fail();
      return *this;
    }
    at_ += size;
    return ByteReader({at_ - size, at_});
  }

  /// A value in one of the DW_EH_PE formats, taken as it is.
  [[gnu::noinline]] std::uint64_t value(std::uint8_t encoding) noexcept {
    switch (encoding & 0x0f) {
      case 0x00:
      case 0x04:
      case 0x0c:
        return fixed<std::uint64_t>();
      case 0x01:
        return uleb();
      case 0x02:
        return fixed<std::uint16_t>();
      case 0x03:
        return fixed<std::uint32_t>();
      case 0x09:
        return sleb();
      case 0x0a:
        return fixed<std::int16_t>();
      case 0x0b:
        return fixed<std::int32_t>();
      default:
        fail();
        return 0;
    }
  }

  /// An address, absolute or relative to its own place: linkers use no other kind for code.
  std::uintptr_t pointer(std::uint8_t encoding) noexcept {
    constexpr std::uint8_t pc_relative = 0x10;
    if ((encoding & 0xf0) > pc_relative) fail();
    const std::uintptr_t base = (encoding & pc_relative) != 0 ? at_ : 0;
    return base + value(encoding);
  }

 private:
  [[gnu::noinline]] std::uint64_t leb(bool is_signed) noexcept {
    std::uint64_t result = 0;
    for (unsigned shift = 0; shift < 64;) {
      const std::uint8_t part = byte();
      result |= std::uint64_t{part & 0x7fU} << shift;
      shift += 7;
      if ((part & 0x80) != 0) continue;
      return is_signed && (part & 0x40) != 0 && shift < 64 ? result | ~std::uint64_t{0} << shift : result;
    }
    fail();
    return 0;
  }

  std::uintptr_t at_ = 0;
  std::uintptr_t end_ = 0;
  bool failed_ = false;
};

}  // namespace profrt::unwind
