#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>

#include "runtime/modules/module_file.h"
#include "runtime/recording/profile_file.h"

namespace profrt::recording {

/// What is known of the files of the modules that were ever recorded. It outlasts a recording, and a fork.
///
/// Protocol: one thread at a time changes the entries, and one that finds another at it does without. A module's memory
/// is read only while it is on the sampled stack, or no dlclose is under way; a dlclose waits for a reader to finish.
/// Zeroed memory knows none. All of it is signal-safe.
class ModuleFiles {
 public:
  /// Lasts as long as a call of dlclose.
  class Unloading {
   public:
    explicit Unloading(ModuleFiles& files) noexcept;
    ~Unloading() { --files_.unloading_; }
    Unloading(const Unloading&) = delete;
    Unloading& operator=(const Unloading&) = delete;

   private:
    ModuleFiles& files_;
  };

  /// In the child.
  void after_fork() noexcept;

 private:
  friend class ModuleLog;

  struct Entry {
    const modules::Module* module;
    modules::FileIdentity identity;
    os::FileId file;
    std::uint64_t modified_ns;
    std::span<std::uint8_t> path;    ///< Where to look for `file`, with its terminator.
    std::span<std::uint8_t> record;  ///< Its fields, for a chunk that begins after it was unloaded.
    std::span<std::uint8_t> build_id;
    bool was_gone;
  };
  struct Entries {
    std::array<Entry, modules::ModuleTable::capacity + 1> by_id;
    std::array<std::uint8_t, 1 << 20> bytes;
  };

  /// Both need the lock, and give nothing if there is no memory.
  [[nodiscard]] Entry* entry_of(const modules::Module& module) noexcept;
  void make_room(std::span<std::uint8_t>& place, std::size_t size) noexcept;
  [[nodiscard]] bool may_be_unloading() const noexcept;

  std::atomic<std::uint32_t> unloading_{0};
  std::atomic<bool> is_busy_{false};  ///< Guards the rest.
  Entries* entries_ = nullptr;
  std::size_t bytes_used_ = 0;
  std::uint16_t highest_id_ = 0;
  std::uint64_t next_sweep_ns_ = 0;
};

/// Writes a chunk's modules. It looks at each one's file again at dlclose and exit, and if that is gone adds the
/// functions that the module's memory names. Zeroed memory is an empty log. All of it is signal-safe.
class ModuleLog {
 public:
  /// Before any other thread can use it.
  void begin(ProfileFile& file, modules::ModuleTable& table, ModuleFiles& files,
             std::uint64_t started_unix_ns) noexcept;

  /// Writes the record of a module on the sampled stack if the file lacks it, and returns whether the file has it.
  [[nodiscard]] bool log(const modules::Module& module) noexcept { return has(module) || log_slowly(module); }
  [[nodiscard]] bool has(const modules::Module& module) const noexcept { return is(module, tracked); }
  /// The same for one that may have been unloaded, from what an earlier chunk said of it.
  [[nodiscard]] bool log_remembered(const modules::Module& module) noexcept;

  [[nodiscard]] bool has_new_modules() const noexcept { return has_new_modules_; }
  /// For a ring: works on a copy of the next module's file that the folder lacks. False if there is none.
  bool keep_binary(std::uint64_t budget) noexcept;

  /// Looks at the file of each module in the log, for the last time before an exit.
  void review() noexcept;
  /// The same for the library at `closed`, whose functions are kept if they are few: temporary libraries are often
  /// deleted next. Now and then also for the others that dlclose may unload.
  /// Returns that library if its file cannot tell it from the next one at its address.
  [[nodiscard]] const modules::Module* review_before_unloading(std::uintptr_t closed) noexcept;

 private:
  using Entry = ModuleFiles::Entry;
  enum Flag : std::uint8_t {
    written = 1,
    tracked = 2,  ///< Written, and its entry is up to date.
    has_functions = 4,
    is_kept = 8,
  };

  [[nodiscard]] bool is(const modules::Module& module, Flag flag) const noexcept {
    return (flags_[module.code.id].load(std::memory_order_acquire) & flag) != 0;
  }
  [[nodiscard]] bool repeat(const Entry& entry) noexcept;
  [[nodiscard]] bool log_slowly(const modules::Module& module) noexcept;
  [[nodiscard]] bool describe(const modules::Module& module, Entry* entry) noexcept;
  template <typename Visit>
  void for_each_tracked(Visit visit) noexcept;
  void look_again(const Entry& entry, bool is_last_chance) noexcept;
  void write_functions(const modules::Module& module) noexcept;

  ProfileFile* file_;
  modules::ModuleTable* table_;
  ModuleFiles* files_;
  std::uint64_t started_unix_ns_;
  std::atomic<std::int64_t> function_bytes_left_;
  std::atomic<bool> has_new_modules_;  ///< Some may lack `is_kept`.
  std::array<std::atomic<std::uint8_t>, modules::ModuleTable::capacity + 1> flags_;
};

}  // namespace profrt::recording
