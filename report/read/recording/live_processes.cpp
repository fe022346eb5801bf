#include "report/read/recording/live_processes.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <ctime>
#include <fstream>
#include <set>
#include <sstream>

namespace profrt::reading {

namespace fs = std::filesystem;

std::optional<LiveProcess> live_process(std::uint32_t pid) {
  std::string line;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", pid)), line, '\0');
  // The name, in parentheses, may hold anything.
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  LiveProcess process{{pid}};
  char state = 0;
  int threads = 0;
  std::string skipped;
  fields >> state >> process.parent;
  for (int number = 5; number < 20; ++number) fields >> skipped;
  fields >> threads >> skipped >> process.key.start_ticks;
  return fields && (state != 'Z' || threads > 1) ? std::optional(process) : std::nullopt;
}

std::vector<LiveProcess> live_processes() {
  std::vector<LiveProcess> all;
  std::error_code error;
  for (fs::directory_iterator entry("/proc", error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    std::uint32_t pid = 0;
    std::from_chars(name.data(), name.data() + name.size(), pid);
    if (const std::optional<LiveProcess> process = pid != 0 ? live_process(pid) : std::nullopt) all.push_back(*process);
  }
  return all;
}

bool is_alive(const Process& process) {
  // A service can get the same pid at the same moment of every boot.
  timespec now{};
  timespec uptime{};
  clock_gettime(CLOCK_REALTIME, &now);
  clock_gettime(CLOCK_BOOTTIME, &uptime);
  if (static_cast<std::time_t>(process.started_unix_ns / 1'000'000'000) + 1 < now.tv_sec - uptime.tv_sec) return false;
  const std::optional<LiveProcess> found = live_process(process.key.pid);
  return found && found->key == process.key;
}

std::vector<fs::path> mapped_profiles(std::uint32_t pid) {
  std::vector<fs::path> files;
  std::ifstream maps(fmt::format("/proc/{}/maps", pid));
  for (std::string line; std::getline(maps, line);) {
    if (line.ends_with(".profrt") && line.find('/') != std::string::npos)
      files.emplace_back(line.substr(line.find('/')));
  }
  return files;
}

std::vector<std::uint32_t> still_recording(std::span<const Process> recordings) {
  std::set<fs::path> files;
  std::uint64_t first_ticks = UINT64_MAX;
  for (const Process& recording : recordings) {
    std::error_code gone;
    files.insert(canonical(recording.file, gone));
    first_ticks = std::min(first_ticks, recording.key.start_ticks);
  }
  std::vector<std::uint32_t> pids;
  for (const auto& [key, parent] : live_processes()) {
    if (key.start_ticks >= first_ticks &&
        std::ranges::any_of(mapped_profiles(key.pid), [&](const fs::path& file) { return files.contains(file); }))
      pids.push_back(key.pid);
  }
  return pids;
}

}  // namespace profrt::reading
