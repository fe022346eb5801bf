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
#include "runtime/os/file.h"
#include "runtime/recording/encoder.h"
#include "runtime/recording/mapping_guard.h"
#include "runtime/recording/ring_index.h"

namespace profrt::recording {

/// A profile, written through a shared mapping so that it is whole at every moment and needs no descriptor.
///
///     | records          | backed by disk blocks | sparse      | mapped, past the file's end |
///     0                 tail                  backed_       file_size_                    capacity_
///
/// Protocol: a writer claims bytes by moving the tail with a compare-and-swap, stores their size, fills them, and
/// stores their kind last. A writer that dies leaves zeros or an unfinished record, which readers pass over. Touching a
/// page with no block behind it could raise SIGBUS, so the tail never passes `backed_`. One thread at a time extends
/// or trims the file; a trim changes the upper bits of both, which makes every swap based on the old size fail.
///
/// The first writer to come near `backed_` moves it on while the others keep writing. If it is preempted, it may have
/// to wait for every other thread's turn, so meanwhile they back what they need themselves. All of it is signal-safe.
/// Zeroed memory is a closed file.
class ProfileFile {
 public:
  /// Makes FOLDER/PROGRAM.PID.profrt, or PROGRAM.PID-N.profrt if that exists. `lead` is how far the file's size runs
  /// ahead at first. Returns 0 or an error number.
  [[nodiscard]] int create(std::string_view folder, std::string_view program, std::uint64_t max_bytes,
                           std::uint64_t lead) noexcept;
  /// Makes a chunk of the ring in `folder`, whose index from then on has its size. It needs a scratch stack.
  [[nodiscard]] int create_in_ring(std::string_view folder, std::string_view program, std::uint32_t recording,
                                   std::uint64_t unix_ns, RingLimits ring, std::uint64_t timeout_ns) noexcept;
  /// Takes back either.
  void remove() noexcept;

  /// Lets go of the mapping. No other thread may be using the file.
  void close() noexcept;
  /// The same but for its first page, which it returns.
  [[nodiscard]] void* close_all_but_header() noexcept;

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

  // The header's totals are only ever written. `set` is for one that only one thread changes.
  void set(format::Total total, std::uint64_t value) noexcept;
  void add(format::Total total, std::uint64_t amount) noexcept;
  void raise(format::Total total, std::uint64_t value) noexcept;
  void set_bits(format::Total total, std::uint64_t bits) noexcept;

  /// Gives back address space, after the host has lowered its limit on that.
  void fit_address_space() noexcept;

  /// Cuts off the unused end, because the process may be about to end. Each later record then lengthens the file by
  /// just its own size, until `untrim`.
  void trim() noexcept;
  void untrim() noexcept;

  /// Lengthens the file to its cap, with holes, because the process may be about to lose the means to reopen it.
  /// `owner`, if given, gets the file.
  void pin(std::optional<std::uint32_t> owner) noexcept;
  /// Takes that back if the file can still be reopened.
  void unpin() noexcept;
  [[nodiscard]] bool is_pinned() const noexcept { return is_pinned_.load(std::memory_order_relaxed); }

  /// Somebody has cut the file short, so nothing more can be written.
  [[nodiscard]] bool is_cut() const noexcept { return is_cut_.load(std::memory_order_relaxed) || guard_.has_faulted(); }
  /// Its path no longer leads to it. It takes records as far as its size goes, but nobody may ever read them.
  [[nodiscard]] bool is_displaced() const noexcept { return is_displaced_.load(std::memory_order_relaxed); }

  [[nodiscard]] std::uint64_t used() const noexcept { return tail_.load(std::memory_order_relaxed) % one_trim; }
  /// How large it can get, as far as is known, and what says so.
  [[nodiscard]] std::uint64_t limit() const noexcept { return limit_.load(std::memory_order_relaxed); }
  [[nodiscard]] format::Diagnostic cause_of_limit() const noexcept { return cause_of_limit_; }
  [[nodiscard]] RingLimits ring() const noexcept { return ring_; }
  [[nodiscard]] bool is_in_ring() const noexcept { return ring_.keep_ns != 0; }
  [[nodiscard]] const base::Path& path() const noexcept { return path_; }
  [[nodiscard]] std::optional<format::Diagnostic> trouble() const noexcept;

 private:
  static constexpr std::uint64_t one_trim = std::uint64_t{1} << 48;
  class Resizing;

  [[nodiscard]] int open(std::uint64_t max_bytes, std::uint64_t lead) noexcept;
  [[nodiscard]] int map(int descriptor, std::uint64_t lead) noexcept;
  [[nodiscard]] std::span<std::uint8_t> claim(std::size_t field_bytes, format::RecordKind kind) noexcept;
  std::span<std::uint8_t> commit(std::span<std::uint8_t> content, format::RecordKind kind) noexcept;
  [[nodiscard]] bool grow(std::uint64_t needed) noexcept;
  void grow_ahead() noexcept;
  [[nodiscard]] std::uint64_t backed() const noexcept { return backed_.load() % one_trim; }
  /// Without the lock it works only while another thread is in `extend`.
  [[nodiscard]] bool back(std::uint64_t end, bool has_lock) noexcept;
  // These need the lock.
  [[nodiscard]] std::optional<format::Diagnostic> extend(std::uint64_t needed) noexcept;
  [[nodiscard]] std::optional<format::Diagnostic> lengthen_and_back(std::uint64_t needed) noexcept;
  bool resize(std::uint64_t size, std::optional<std::uint32_t> owner = std::nullopt) noexcept;
  /// False if the ring has no room for that size.
  bool tell_ring(std::uint64_t size, bool is_closed, bool has_new_owner = false) noexcept;
  [[nodiscard]] std::uint64_t size_ahead_of(std::uint64_t used) const noexcept;
  void check_path() noexcept;
  std::uint64_t largest_size() noexcept;
  template <typename Change>
  void update(format::Total total, Change change) noexcept;

  std::uint8_t* base_ = nullptr;
  MappingGuard guard_;
  RingLimits ring_;
  RingIndex::Slot slot_ = 0;
  std::atomic<std::uint64_t> tail_{0};
  std::atomic<std::uint64_t> backed_{0};
  /// The file's size while `extend` is at work on an untrimmed one; else 0.
  std::atomic<std::uint64_t> may_back_to_{0};
  std::atomic<std::uint64_t> grow_at_{0};  ///< The writer that passes it moves `backed_` on.
  std::atomic<std::uint64_t> limit_{0};
  std::atomic<format::Diagnostic> cause_of_limit_{};
  std::atomic<bool> is_cut_{false};
  std::atomic<bool> is_displaced_{false};
  std::atomic<bool> is_pinned_{false};
  std::atomic<std::uint8_t> trouble_{0};  ///< A Diagnostic plus one.
  /// A wait for `resizing_` was in vain, so samples are dropped at once instead of each holding up the host.
  std::atomic<bool> is_holder_stuck_{false};

  std::atomic<bool> resizing_{false};  ///< Guards the rest.
  std::uint64_t capacity_ = 0;
  std::uint64_t file_size_ = 0;
  std::uint64_t released_ = 0;
  std::uint64_t retry_after_ns_ = 0;
  bool trimmed_ = false;
  os::FileId id_;
  base::Path path_;
};

}  // namespace profrt::recording
