#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "runtime/log/profile_file.h"
#include "runtime/modules/module_file.h"

namespace profrt::modules {

/// Writes a recording's modules. It looks at each one's file again at dlclose and exit, and if that is gone adds the
/// functions that the module's memory names. Zeroed memory is an empty log. All of it is signal-safe, and needs the
/// file to be open.
///
/// Protocol: one thread at a time changes the entries, and one that finds another at it does without. A module's memory
/// is read only while it is on the sampled stack, or no dlclose is under way; a dlclose waits for a reader to finish.
class ModuleLog {
 public:
  /// Lasts as long as a call of dlclose, and needs no file.
  class Unloading {
   public:
    explicit Unloading(ModuleLog& log) noexcept;
    ~Unloading() { --log_.unloading_; }
    Unloading(const Unloading&) = delete;
    Unloading& operator=(const Unloading&) = delete;

   private:
    ModuleLog& log_;
  };

  /// For each new file, before any other thread can use it.
  void begin(log::ProfileFile& file, ModuleTable& table, std::uint64_t started_unix_ns) noexcept;
  /// In the child. Needs no file.
  void after_fork() noexcept;

  /// Writes the record of a module on the sampled stack if the file lacks it, and returns whether the file has it.
  [[nodiscard]] bool log(const Module& module) noexcept { return has(module) || log_slowly(module); }
  [[nodiscard]] bool has(const Module& module) const noexcept {
    return logged_in_[module.code.id].load(std::memory_order_acquire) == file_number_;
  }

  /// Looks at the file of each module in the log, for the last time before an exit.
  void review() noexcept;
  /// The same for the library at `closed`, whose functions are kept if they are few: temporary libraries are often
  /// deleted next. Now and then also for the others that dlclose may unload.
  /// Returns that library if its file cannot tell it from the next one at its address.
  [[nodiscard]] const Module* review_before_unloading(std::uintptr_t closed) noexcept;

 private:
  /// What is known of one module. The identity outlasts a file, and a fork.
  struct Entry {
    const Module* module;  ///< Null until it is described in this file.
    FileIdentity identity;
    os::FileId file;
    std::uint64_t modified_ns;
    const char* path;  ///< Where to look for `file`. Null if there is no more need, or no room.
    bool was_gone;
  };
  struct Entries {
    std::array<Entry, ModuleTable::capacity + 1> by_id;
    std::array<char, 1 << 19> paths;
  };

  [[nodiscard]] bool log_slowly(const Module& module) noexcept;
  [[nodiscard]] bool describe(const Module& module, Entry* entry) noexcept;
  [[nodiscard]] const char* keep_path(std::string_view path) noexcept;
  [[nodiscard]] bool may_be_unloading() const noexcept;
  void look_again(Entry& entry, bool is_last_chance) noexcept;
  void write_functions(const Module& module) noexcept;

  log::ProfileFile* file_ = nullptr;
  ModuleTable* table_ = nullptr;
  std::uint64_t started_unix_ns_ = 0;
  std::uint32_t file_number_ = 0;
  std::atomic<std::int64_t> function_bytes_left_{0};
  std::atomic<std::uint32_t> unloading_{0};

  std::atomic<bool> is_busy_{false};  ///< Guards the next four.
  Entries* entries_ = nullptr;
  std::size_t paths_used_ = 0;
  std::uint16_t highest_id_ = 0;
  std::uint64_t next_sweep_ns_ = 0;

  /// For each module, the number of the latest file that has:
  using FileNumbers = std::array<std::atomic<std::uint32_t>, ModuleTable::capacity + 1>;
  FileNumbers written_in_{};    ///< Its record.
  FileNumbers logged_in_{};     ///< Its record and its entry.
  FileNumbers functions_in_{};  ///< Its functions.
};

}  // namespace profrt::modules
