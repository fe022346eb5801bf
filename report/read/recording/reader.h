#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <stdexcept>
#include <vector>

#include "report/read/recording/recording.h"

namespace profrt::reading {

/// A file or folder gives no profile. The message names it, the cause and the way out.
class ReadError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The file has no content, or zeros for a header: what a rotation of logs leaves of a profile.
class EmptiedFile : public ReadError {
 public:
  using ReadError::ReadError;
};

struct ReadOptions {
  /// CPU time of this process that an earlier image's profile already shows: see cpu_ns_in_earlier_images.
  std::uint64_t cpu_ns_shown_elsewhere = 0;
  /// Where the chunk and its recording start on the timeline that lifetimes are given in. A block can be older than its
  /// chunk.
  std::uint64_t start_ns = 0;
  std::uint64_t recording_start_ns = 0;
  /// In a ring, CPU time of the chunk before that was still to go to a sample.
  std::int64_t owed_cpu_ns = 0;
};

/// Reads the header alone. Throws ReadError for a missing, empty, foreign or newer file.
[[nodiscard]] Process read_process(const std::filesystem::path& file);

/// Passes every sample to `on_sample`, not in time order, and returns the tables that they refer to. Memory follows the
/// number of distinct stacks. A cut or damaged file gives what is whole, and a warning. Throws as read_process does.
[[nodiscard]] Recording read_recording(const std::filesystem::path& file, const ReadOptions& options,
                                       const std::function<void(const Sample&)>& on_sample);

/// Of several copies of one chunk, keeps the latest.
void drop_copies(std::vector<Process>& processes);

/// The indices of each recording's chunks, in their order. Recordings keep the order of `processes`.
[[nodiscard]] std::vector<std::vector<std::size_t>> group_chunks(std::span<const Process> processes);

/// For each process, when its run started. A run is a first process and all that it started.
[[nodiscard]] std::vector<std::uint64_t> run_starts(std::span<const Process> processes);

/// The run that started last: its first process and all that it started, oldest first.
[[nodiscard]] std::vector<Process> newest_run(std::span<const Process> processes);

/// The kernel's CPU clock runs on across exec, so an image's time before its start may be in another of `processes`.
[[nodiscard]] std::uint64_t cpu_ns_in_earlier_images(const Process& process, std::span<const Process> processes);

}  // namespace profrt::reading
