#pragma once

// Where a run's names are kept: in `.names` beside its profiles, which travels with the folder, and in the user's
// cache, which serves a profile that was copied out of its folder or lies in one that cannot be written.

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "report/read/names/kept_run.h"
#include "report/read/recording/recording.h"

namespace profrt::reading {

inline constexpr std::string_view folder_name = ".names";

/// What names are kept under: the run, or for a ring, which may hold thousands of runs, its folder and the day.
[[nodiscard]] std::uint64_t names_id(const Process& process);

class Store {
 public:
  struct Entry {
    Run run;
    bool is_changed = false;       ///< Whoever adds to `run` sets it.
    std::filesystem::path folder;  ///< Empty if only the cache is to have it.
  };

  /// Empty if nothing is kept yet, or if it is damaged. The reference lasts as long as the store.
  [[nodiscard]] Entry& of(const Process& process);

  /// Writes the entries that changed. False if one could be written nowhere.
  [[nodiscard]] bool save();

 private:
  std::map<std::uint64_t, Entry> entries_;  ///< By names_id.
};

/// Removes the files that were written longest ago until the rest are within both limits.
void trim(const std::filesystem::path& folder, std::size_t most_files, std::uintmax_t most_bytes);

}  // namespace profrt::reading
