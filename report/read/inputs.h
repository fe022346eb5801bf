#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "report/model/period.h"
#include "report/read/recording/recording.h"

namespace profrt::reading {

/// The files behind the paths that a user gave.
struct Inputs {
  std::vector<Process> recorded;
  std::vector<std::filesystem::path> saved;
  std::vector<model::Warning> warnings;  ///< Of other files, which are not read.
  /// For a ring, when all of it was recorded, in Unix time. `recorded` has only the part that was asked for.
  std::optional<model::TimeRange> extent = {};
};

struct Search {
  model::Period period;
  /// The files are being written, so they are taken to last until now, and a process that has ended to hold nothing.
  bool is_live = false;
  const std::set<std::filesystem::path>* left_out = nullptr;
};

/// Each path is a profile or a folder of them. With none, the newest run in $PROFRT_OUT or `profrt-out`, or its ring.
/// Throws model::Failure if a path is missing or nothing can be read.
[[nodiscard]] Inputs find_inputs(std::span<const std::filesystem::path> paths, const Search& search = {});

/// Where the runtime writes, by this process's variables.
[[nodiscard]] std::filesystem::path default_folder();

/// The files of the base that `current` is compared with. Where `path` is the folder that holds `current`, they are the
/// last earlier run of the same program in the same mode, and if there is one with the same arguments. `is_named` says
/// that the user chose `current` by its paths.
[[nodiscard]] Inputs find_base(const std::filesystem::path& path, const Inputs& current, bool is_named,
                               const Search& search);

}  // namespace profrt::reading
