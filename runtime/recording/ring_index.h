#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/base/text.h"
#include "runtime/os/file.h"

namespace profrt::recording {

/// What a ring keeps.
struct RingLimits {
  std::uint64_t keep_ns = 0;  ///< 0 if there is no ring.
  std::uint64_t max_bytes = 0;

  /// How long a chunk lasts. A report reads whole chunks, so a long one would make a short range slow.
  [[nodiscard]] std::uint64_t span_ns() const noexcept {
    return std::clamp<std::uint64_t>(keep_ns / 10, 1'000'000'000, 60'000'000'000);
  }
};

/// The file `.ring`, open and locked for a scope. It lists the files that rings have put in its folder, oldest first,
/// with their sizes. All of a user's processes share it, so together they keep to the limits, whichever have ended, and
/// none has to list the folder. Nothing is removed that it does not list.
///
/// Protocol: flock keeps out others. The entries form a queue, with a list of the free ones. A change is one write of
/// the header, which holds the entries that it alters; the next change first puts those in place. So a process may be
/// killed at any point. All of it is signal-safe, and needs a scratch stack.
class RingIndex {
 public:
  enum class Kind : std::uint32_t {
    open_chunk,  ///< It stays while its process lives.
    closed_chunk,
    binary,  ///< It stays while its access time shows that new chunks use it.
  };
  /// A file's place in the list. Never 0.
  using Slot = std::uint32_t;

  /// `path` is that of a file in the folder, or of one in its subfolder if `kind` is `binary`. The calls below are
  /// about that file.
  RingIndex(std::string_view path, RingLimits limits, std::uint64_t timeout_ns, Kind kind = Kind::open_chunk) noexcept;
  ~RingIndex();

  /// 0 once it is locked, and EBUSY if another process kept it.
  [[nodiscard]] int error() const noexcept { return error_; }

  /// Lists the file before it is made, and removes others as far as it needs their room. 0 if there is none.
  [[nodiscard]] Slot add(std::uint64_t bytes) noexcept;
  /// False if there is no room for it to grow.
  bool update(Slot slot, std::uint64_t bytes) noexcept;
  /// For a file that could not be made after all.
  void disown(Slot slot) noexcept;
  /// Halves the folder's cap from now on: a subfolder for another user has the other half.
  void share_with_another_user() noexcept;

  /// Removes the oldest file if its time is up or the folder is nearly full. False if there was nothing to do.
  bool tidy() noexcept { return error_ == 0 && evict(header_.bytes > cap() - cap() / 8); }

 private:
  struct Entry {
    Slot next;
    Kind kind;
    std::uint64_t pid;
    std::uint64_t start_ticks;
    std::uint64_t bytes;
    std::uint64_t keep_ns;    ///< That of the process that made it.
    std::uint64_t queued_ns;  ///< Unix time, like the next.
    std::uint64_t expires_ns;
    char name[136];
  };

  struct Header {
    std::uint64_t magic;
    std::uint64_t bytes;
    Slot first;
    Slot last;
    Slot first_free;
    Slot slots;
    std::uint32_t is_shared;
    Slot altered[3];
    Entry entries[3];
  };

  [[nodiscard]] std::uint64_t cap() const noexcept;
  [[nodiscard]] Entry read(Slot slot) const noexcept;
  /// The entry as it is to be after the next `commit`.
  Entry& alter(Slot slot) noexcept;
  bool commit() noexcept;
  void enqueue(Slot slot) noexcept;
  [[nodiscard]] bool make_room(std::uint64_t bytes) noexcept;
  [[nodiscard]] bool is_in_use(const Entry& entry, bool needs_room) noexcept;
  bool evict(bool needs_room) noexcept;
  [[nodiscard]] const char* path_of(std::string_view name) noexcept;

  RingLimits limits_;
  Kind kind_;
  std::uint64_t now_ns_;
  std::string_view folder_;  ///< With its last slash.
  std::string_view name_;
  base::Path path_;
  os::File file_;
  int error_ = 0;
  Header header_{};
};

}  // namespace profrt::recording
