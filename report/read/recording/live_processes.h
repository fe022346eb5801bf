#pragma once

// What /proc says of the processes that wrote some files. It knows nothing of other machines and pid namespaces.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "report/read/recording/recording.h"

namespace profrt::reading {

struct LiveProcess {
  ProcessKey key;
  std::uint32_t parent = 0;
};

/// Nothing if there is none, or it has ended and waits for its parent.
[[nodiscard]] std::optional<LiveProcess> live_process(std::uint32_t pid);
[[nodiscard]] std::vector<LiveProcess> live_processes();

[[nodiscard]] bool is_alive(const Process& process);

/// The profiles that a process has mapped: its own, or until it has one, that of the process from which it was forked.
[[nodiscard]] std::vector<std::filesystem::path> mapped_profiles(std::uint32_t pid);

/// The pids in which the run of these recordings goes on, as after a launcher has left a daemon behind.
[[nodiscard]] std::vector<std::uint32_t> still_recording(std::span<const Process> recordings);

}  // namespace profrt::reading
