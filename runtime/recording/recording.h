#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "runtime/base/rcu.h"
#include "runtime/recording/chunk.h"
#include "runtime/recording/console.h"
#include "runtime/recording/process_record.h"
#include "runtime/recording/settings.h"
#include "runtime/stack/code_map.h"

namespace profrt::recording {

class Recording;

/// What all of a process's recordings share. Zeroed memory is a valid one.
struct Shared {
  base::Rcu readers;
  std::atomic<bool> is_paused{false};
  /// The first bytes of the command line. Empty if they are not known.
  std::string_view title;
  Console console;
  ModuleFiles module_files;
  stack::CodeMap code;
  /// The error number of the last file that could not be made.
  std::atomic<int> file_error{0};
  /// Has the heap engine repeat its live blocks in the current chunk, if it can do so at once. Returns whether it did.
  bool (*carry_heap_over)(Recording& recording) noexcept = nullptr;
};

/// One process's time from a start to a stop. It owns the chunk that is being written, and replaces it if its file is
/// lost, or in a ring when its time is up.
///
/// Protocol: whoever uses a recording or its chunk holds an Rcu::ReadLock, by way of Recorder::Guard. One thread at a
/// time makes a chunk and publishes it. The one before is destroyed at a later checkpoint, after a grace period. All
/// but `create` and `destroy` is signal-safe.
class Recording {
 public:
  /// Makes its first chunk, or says why it cannot and returns null. It leaves out the process's first `launcher_ns` of
  /// CPU time, or with none, all that the process has used so far.
  [[nodiscard]] static Recording* create(Shared& shared, const Settings& settings,
                                         std::optional<std::uint64_t> launcher_ns) noexcept;
  /// Nobody may be using it.
  void destroy() noexcept;
  /// Makes this the child's own recording. It has no chunk until one is asked for, since most children only exec.
  void after_fork() noexcept;

  /// The chunk to write to, made first if need be. Null if there is none to be had.
  [[nodiscard]] Chunk* chunk() noexcept {
    Chunk* const current = chunk_.load();
    if (current != nullptr && !current->file.is_cut() && !current->file.is_displaced()) [[likely]]
      return current;
    return replace_chunk();
  }
  /// Null if there is none yet.
  [[nodiscard]] Chunk* existing_chunk() noexcept { return chunk_.load() != nullptr ? chunk() : nullptr; }

  [[nodiscard]] const Settings& settings() const noexcept { return settings_; }
  [[nodiscard]] std::uint64_t tick_ns() const noexcept { return identity_.tick_ns; }
  [[nodiscard]] std::uint64_t started_ns() const noexcept { return start_.monotonic_ns; }
  [[nodiscard]] bool is_forked() const noexcept { return identity_.is_forked; }
  [[nodiscard]] bool is_paused() const noexcept { return shared_.is_paused.load(std::memory_order_relaxed); }
  [[nodiscard]] stack::CodeMap& code() const noexcept { return shared_.code; }

  /// Keeps it for the report, and unless `is_silent` says it, once.
  void report(format::Diagnostic diagnostic, bool is_silent = false) noexcept;
  [[nodiscard]] bool has_reported(format::Diagnostic diagnostic) const noexcept {
    return (diagnostics_.load(std::memory_order_relaxed) >> static_cast<unsigned>(diagnostic) & 1) != 0;
  }
  /// Counts a sample that found no room in the file.
  void drop_sample(Chunk& chunk) noexcept;
  /// Returns a chunk's thinning factor as it is, and says so once that is more than 1.
  [[nodiscard]] std::uint64_t noted(Chunk& chunk, std::uint64_t factor) noexcept {
    if (factor != 1) [[unlikely]]
      note_thinning(chunk, factor);
    return factor;
  }
  /// How many samples one must stand for now.
  [[nodiscard]] std::uint64_t thinning(Chunk& chunk) noexcept { return noted(chunk, chunk.thinning()); }

  /// The housekeeping that samples pay for now and then, since there may be no thread to do it.
  void checkpoint(Chunk& chunk, std::uint64_t now_ns) noexcept {
    if (now_ns >= next_checkpoint_ns_.load(std::memory_order_relaxed)) keep_house(chunk, now_ns);
  }
  /// In a ring, has the next checkpoint begin a new chunk.
  void turn_ring_soon() noexcept { turns_soon_ = true; }
  /// In a ring, finishes the copies of the modules' files. It may take long, so it is not for a handler.
  void keep_binaries() noexcept;
  /// Leaves the file as it should be if the process ends now. Recording can go on.
  void flush(bool has_exited) noexcept;

 private:
  Recording(Shared& shared, const Settings& settings) noexcept : shared_(shared), settings_(settings) {}

  void begin(std::uint64_t cpu_ns_left_out, std::uint64_t loading_cpu_ns) noexcept;
  [[nodiscard]] Chunk* replace_chunk() noexcept;
  /// These four need `is_changing_chunks_`.
  [[nodiscard]] int open_chunk(bool may_make_folder) noexcept;
  bool destroy_retired() noexcept;
  [[nodiscard]] bool is_turn_due(const Chunk& chunk, std::uint64_t now_ns) const noexcept;
  void tend_ring(Chunk& chunk, std::uint64_t now_ns) noexcept;
  void complain(int error) noexcept;
  void note_thinning(Chunk& chunk, std::uint64_t factor) noexcept;
  void keep_house(Chunk& chunk, std::uint64_t now_ns, bool may_tend = true) noexcept;
  [[nodiscard]] std::uint64_t hash_title() const noexcept;

  Shared& shared_;
  std::atomic<Chunk*> chunk_{nullptr};
  std::atomic<std::uint64_t> next_checkpoint_ns_{0};
  std::atomic<std::uint64_t> diagnostics_{0};
  std::atomic<std::uint64_t> title_hash_{0};
  std::atomic<std::uint64_t> next_title_ns_{0};
  std::atomic<std::uint64_t> next_attempt_ns_{0};
  std::atomic<bool> turns_soon_{false};
  ChunkStart start_{};
  os::FileId root_;

  std::atomic<bool> is_changing_chunks_{false};  ///< Guards the next six.
  RecordingIdentity identity_;
  unsigned attempts_ = 0;
  bool is_ring_tidy_ = true;
  /// Until a forked child has a file of its own, this page of its parent's shows others which run it belongs to.
  void* parents_header_ = nullptr;
  Chunk* retired_ = nullptr;
  base::Rcu::GracePeriod grace_period_;

  Settings settings_;
};

}  // namespace profrt::recording
