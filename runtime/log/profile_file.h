#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

#include "format/diagnostic.h"
#include "format/layout.h"
#include "runtime/base/text.h"
#include "runtime/log/encoder.h"
#include "runtime/os/file.h"

namespace profrt::log {

/// A profile, written through a shared mapping so that it is whole at every moment and needs no descriptor.
///
///     | records          | backed by disk blocks | sparse      | mapped, past the file's end |
///     0                 tail                  backed_       file_size_                    capacity_
///
/// Protocol: a writer claims bytes by moving the tail with a compare-and-swap, stores their size, fills them, and
/// stores their kind last. A writer that dies leaves zeros or an unfinished record, which readers pass over. Touching a
/// page with no block behind it could raise SIGBUS, so the tail never passes `backed_`. One thread at a time moves
/// that, or trims the file; a trim changes the tail's upper bits, which makes every claim based on the old size fail.
///
/// All of it is signal-safe. Zeroed memory is a closed file.
class ProfileFile {
 public:
  /// Makes FOLDER/PROGRAM.PID.profrt, or PROGRAM.PID-N.profrt if that exists. `lead` is how far the file's size runs
  /// ahead at first. Returns 0 or an error number.
  [[nodiscard]] int create(std::string_view folder, std::string_view program, std::uint64_t max_bytes,
                           std::uint64_t lead) noexcept;

  /// Lets go of the mapping. No other thread may be using the file.
  void close() noexcept;

  /// Calls `encode(Encoder&)` twice, to measure and to write; it may return false to call the record off. Returns the
  /// record's content, or nothing if there is no room: `trouble` says why.
  template <typename Encode>
  std::span<std::uint8_t> append(format::RecordKind kind, Encode encode) noexcept {
    Encoder measure;
    if constexpr (std::is_void_v<decltype(encode(measure))>) {
      encode(measure);
    } else if (!encode(measure)) {
      return {};
    }
    const std::span<std::uint8_t> content = claim(measure.size(), kind);
    if (content.empty()) return {};
    Encoder write(content.first(measure.size()));
    encode(write);
    // A library that was unloaded between the two calls could change the size.
    return commit(content, write.size() == measure.size() ? kind : format::RecordKind::unfinished);
  }

  /// For a total that only one thread changes.
  void set(format::Total total, std::uint64_t value) noexcept;
  void add(format::Total total, std::uint64_t amount) noexcept;
  void raise(format::Total total, std::uint64_t value) noexcept;
  void set_bits(format::Total total, std::uint64_t bits) noexcept;

  /// Gives back address space, after the host has lowered its limit on that.
  void fit_address_space() noexcept;

  /// Cuts off the unused end. The file grows again if more is appended.
  void trim() noexcept;

  [[nodiscard]] std::uint64_t capacity() const noexcept { return capacity_; }
  [[nodiscard]] const base::Path& path() const noexcept { return path_; }
  [[nodiscard]] std::optional<format::Diagnostic> trouble() const noexcept;

 private:
  [[nodiscard]] int map(int descriptor, std::uint64_t lead) noexcept;
  [[nodiscard]] std::span<std::uint8_t> claim(std::size_t field_bytes, format::RecordKind kind) noexcept;
  std::span<std::uint8_t> commit(std::span<std::uint8_t> content, format::RecordKind kind) noexcept;
  [[nodiscard]] bool grow(std::uint64_t needed) noexcept;
  [[nodiscard]] bool back(std::uint64_t end) noexcept;
  [[nodiscard]] bool resize(std::uint64_t size) noexcept;
  bool fail(format::Diagnostic notice) noexcept;
  template <typename Change>
  void update(format::Total total, Change change) noexcept;

  std::uint8_t* base_ = nullptr;
  std::uint64_t capacity_ = 0;
  std::atomic<std::uint64_t> tail_{0};
  std::atomic<std::uint64_t> backed_{0};
  std::atomic<std::uint8_t> trouble_{0};  ///< A Diagnostic plus one.
  /// A wait for `resizing_` was in vain, so samples are dropped at once instead of each holding up the host.
  std::atomic<bool> is_holder_stuck_{false};

  std::atomic<bool> resizing_{false};  ///< Guards the rest.
  std::uint64_t file_size_ = 0;
  std::uint64_t released_ = 0;
  std::uint64_t retry_after_ns_ = 0;
  bool trimmed_ = false;
  os::FileId id_;
  base::Path path_;
};

}  // namespace profrt::log
