#include "report/load/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "report/model/failure.h"
#include "report/recording/reader.h"
#include "report/saved/saved.h"

namespace profrt::load {
namespace {

namespace fs = std::filesystem;
using model::Failure;

constexpr std::string_view how_to_record =
    "\n  Record one with `PROFRT=1 ./program` (linked with -lprofrt) or `profrt record -- ./program`.";

std::vector<fs::path> files_in(const fs::path& folder, std::string_view extension) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  if (error) throw Failure(fmt::format("cannot list {}: {}.", folder.string(), error.message()));
  std::ranges::sort(files);
  return files;
}

class Collector {
 public:
  void add_folder(const fs::path& folder) {
    std::vector<fs::path> files = files_in(folder, ".profrt");
    std::vector<fs::path> saved_files = files_in(folder, saved::extension);
    if (files.empty()) {
      files = std::move(saved_files);
    } else if (!saved_files.empty()) {
      notes_.push_back(fmt::format("{} is left out, as it may repeat the recordings beside it. Name it to merge it.",
                                   saved_files.front().string()));
    }
    if (files.empty()) throw Failure(fmt::format("{} holds no profile.{}", folder.string(), how_to_record));
    for (const fs::path& file : files) add_file(file);
  }

  void add_file(const fs::path& file) {
    std::error_code error;
    const fs::path real = fs::canonical(file, error);
    if (!error && !seen_.insert(real).second) return;
    try {
      if (!error && !fs::is_regular_file(real, error)) {
        inputs_.problems.push_back(fmt::format("{} is not a regular file. Copy the profile into one.", file.string()));
      } else if (saved::is_saved(file)) {
        inputs_.saved.push_back(file);
      } else {
        inputs_.recorded.push_back(recording::read_process(file));
      }
    } catch (const recording::ReadError& problem) {
      inputs_.problems.emplace_back(problem.what());
    }
  }

  Inputs take() {
    if (inputs_.recorded.empty() && inputs_.saved.empty()) throw Failure(inputs_.problems.front());
    inputs_.problems.insert(inputs_.problems.end(), notes_.begin(), notes_.end());
    return std::move(inputs_);
  }

 private:
  Inputs inputs_;
  std::vector<std::string> notes_;
  std::set<fs::path> seen_;
};

/// Without surrounding spaces, as the runtime reads it.
fs::path default_folder() {
  constexpr std::string_view spaces = " \t\r\n";
  const char* variable = std::getenv("PROFRT_OUT");
  const std::string_view value = variable == nullptr ? "" : variable;
  const std::size_t start = value.find_first_not_of(spaces);
  if (start == std::string_view::npos) return "profrt-out";
  return value.substr(start, value.find_last_not_of(spaces) + 1 - start);
}

Inputs newest_run() {
  const fs::path folder = default_folder();
  std::error_code error;
  if (!fs::is_directory(folder, error)) {
    throw Failure(fmt::format("no profile was named, and there is no folder {}.{}", folder.string(), how_to_record));
  }
  Collector collector;
  collector.add_folder(folder);
  Inputs inputs = collector.take();
  if (!inputs.recorded.empty()) inputs.recorded = recording::newest_run(inputs.recorded);
  return inputs;
}

}  // namespace

Inputs find_inputs(std::span<const fs::path> paths) {
  if (paths.empty()) return newest_run();
  Collector collector;
  for (const fs::path& path : paths) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error) throw Failure(fmt::format("cannot open {}: {}.{}", path.string(), error.message(), how_to_record));
    if (fs::is_directory(status)) {
      collector.add_folder(path);
    } else {
      collector.add_file(path);
    }
  }
  return collector.take();
}

}  // namespace profrt::load
