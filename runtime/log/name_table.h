#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

namespace profrt::log {

/// Gives each distinct (number, text) an id, with no system call and no lock: a region's parent and name, or a
/// function's line, name and file.
///
/// Protocol: an entry is written once, then published in a hash table, and never removed. Zeroed memory is an empty
/// table, and only what is used becomes resident. All of it is signal-safe.
class NameTable {
 public:
  static constexpr std::size_t capacity = 1 << 16;

  struct Entry {
    std::uint32_t number;
    std::uint32_t text_offset;
    std::uint32_t text_size;
    std::atomic<std::uint32_t> logged_in;  ///< The number of the last recording whose file has it.
  };

  /// 0 if the table is full.
  [[nodiscard]] std::uint32_t intern(std::uint32_t number, std::string_view text) noexcept;

  [[nodiscard]] Entry& entry(std::uint32_t id) noexcept { return entries_[id - 1]; }
  [[nodiscard]] std::string_view text(std::uint32_t id) const noexcept {
    return {texts_.data() + entries_[id - 1].text_offset, entries_[id - 1].text_size};
  }

 private:
  [[nodiscard]] std::uint32_t add(std::uint32_t number, std::string_view text) noexcept;

  std::atomic<std::uint64_t> count_{0};
  std::atomic<std::uint64_t> text_used_{0};
  std::array<std::atomic<std::uint32_t>, 2 * capacity> slots_;
  std::array<Entry, capacity> entries_;
  std::array<char, 64 * capacity> texts_;
};

}  // namespace profrt::log
