#include "report/read/harness_results.h"

#include <re2/re2.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

namespace profrt::reading {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

std::uint64_t modified_ns(const fs::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return 0;
  return status.st_mtim.tv_sec * 1'000'000'000ULL + status.st_mtim.tv_nsec;
}

/// `folder` is a benchmark's `new`. Nothing if criterion did not finish writing it.
std::optional<Timing> read_criterion_result(const fs::path& folder) {
  if (modified_ns(folder / "benchmark.json") == 0) return std::nullopt;
  try {
    // criterion compares means too.
    return Timing{json::parse(std::ifstream(folder / "benchmark.json")).at("full_id"),
                  json::parse(std::ifstream(folder / "estimates.json")).at("mean").at("point_estimate")};
  } catch (const json::exception&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<Timing> read_libtest_timings(std::istream& output) {
  static const RE2 colour(R"(\x1b(\[[0-9;]*m|\(B)|\x0f)");
  static const RE2 start(R"(\btest\s+(\S+)\s+\.\.\.)");
  static const RE2 figure(R"(\bbench:\s+(\d[\d,]*(?:\.\d+)?)\s+ns/iter)");
  static const RE2 as_json(R"re("type":\s*"bench",\s*"name":\s*"([^"]+)",\s*"median":\s*(\d+(?:\.\d+)?))re");

  std::vector<Timing> timings;
  // With --nocapture, what a benchmark prints comes between its name and its figure.
  std::string name;
  for (std::string line; std::getline(output, line);) {
    RE2::GlobalReplace(&line, colour, "");
    RE2::PartialMatch(line, start, &name);
    std::string number;
    if (!RE2::PartialMatch(line, figure, &number) && !RE2::PartialMatch(line, as_json, &name, &number)) continue;
    std::erase(number, ',');
    if (!name.empty()) timings.push_back({std::exchange(name, {}), std::strtod(number.c_str(), nullptr)});
  }
  return timings;
}

std::vector<fs::path> criterion_folders(const fs::path& program) {
  std::vector<fs::path> folders;
  if (const char* home = std::getenv("CRITERION_HOME")) folders.emplace_back(home);
  // The target folder is TARGET in TARGET/[TRIPLE/]PROFILE/deps/PROGRAM.
  fs::path folder = program.parent_path();
  for (int level = 0; level < 4 && folder.has_relative_path(); ++level, folder = folder.parent_path())
    folders.push_back(folder / "criterion");
  folders.emplace_back("target/criterion");
  return folders;
}

std::vector<Timing> read_criterion_timings(const fs::path& folder, const Process& process) {
  std::vector<Timing> timings;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error), end;
       !error && entry != end; entry.increment(error)) {
    const fs::path& file = entry->path();
    if (file.filename() != "estimates.json" || file.parent_path().filename() != "new") continue;
    const std::uint64_t written = modified_ns(file);
    if (written < process.started_unix_ns || written > process.started_unix_ns + process.duration_ns) continue;
    if (const auto result = read_criterion_result(file.parent_path()))
      timings.push_back({result->name, result->iteration_ns, process.key.pid, written});
  }
  std::ranges::sort(timings, {}, &Timing::end_unix_ns);
  return timings;
}

}  // namespace profrt::reading
