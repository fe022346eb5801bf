#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "report/read/recording/recording.h"

namespace profrt::reading {

/// The files behind the paths that a user gave.
struct Inputs {
  std::vector<Process> recorded;
  std::vector<std::filesystem::path> saved;
  std::vector<model::Warning> warnings;  ///< Of other files, which are not read.
};

/// Each path is a profile or a folder of them. With none, the newest run in $PROFRT_OUT or `profrt-out`.
/// Throws model::Failure if a path is missing or nothing can be read.
[[nodiscard]] Inputs find_inputs(std::span<const std::filesystem::path> paths);

/// The files of the base that `current` is compared with. Where `path` is the folder that holds `current`, they are the
/// last earlier run of the same program in the same mode, and if there is one with the same arguments. `is_named` says
/// that the user chose `current` by its paths.
[[nodiscard]] Inputs find_base(const std::filesystem::path& path, const Inputs& current, bool is_named);

}  // namespace profrt::reading
