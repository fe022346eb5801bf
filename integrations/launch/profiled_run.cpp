#include "integrations/launch/profiled_run.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <limits>
#include <optional>
#include <random>

#include "integrations/launch/failure.h"
#include "report/read/recording/live_processes.h"
#include "report/read/recording/reader.h"

namespace profrt::launch {
namespace {

namespace fs = std::filesystem;

/// Where profrt-report looks when it is given no path. The runtime drops surrounding spaces too.
fs::path default_folder() {
  const std::string chosen = variable("PROFRT_OUT");
  constexpr std::string_view spaces = " \t\r\n";
  const std::size_t start = chosen.find_first_not_of(spaces);
  if (start == std::string::npos) return "profrt-out";
  return chosen.substr(start, chosen.find_last_not_of(spaces) + 1 - start);
}

/// The runtime would carry on without a profile; here the user can be told before a long run is wasted.
void prepare(const fs::path& folder) {
  std::error_code error;
  create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK | X_OK) != 0) error.assign(errno, std::generic_category());
  if (error) {
    throw Failure(fmt::format("cannot write profiles to {}: {}. Choose another folder with -o.", folder.string(),
                              error.message()));
  }
}

/// Where a process that has given up root writes: `user-UID`.
bool is_user_folder(const fs::directory_entry& entry) {
  constexpr std::string_view prefix = "user-";
  const std::string name = entry.path().filename();
  std::error_code gone;
  return name.starts_with(prefix) && name.size() > prefix.size() &&
         name.find_first_not_of("0123456789", prefix.size()) == std::string::npos &&
         is_directory(entry.symlink_status(gone));
}

std::set<fs::path> profiles_in(const fs::path& folder) {
  std::set<fs::path> files;
  std::error_code gone;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, gone), end;
       entry != end; entry.increment(gone)) {
    if (entry.depth() > 0 || !is_user_folder(*entry)) entry.disable_recursion_pending();
    if (entry->path().extension() == ".profrt") files.insert(entry->path());
  }
  return files;
}

std::optional<reading::Process> header_of(const fs::path& file) {
  try {
    return reading::read_process(file);
  } catch (const reading::ReadError&) {
    return std::nullopt;
  }
}

/// Other runs may write to the same folder meanwhile.
bool is_of_run(const fs::path& file, std::uint64_t id) {
  const std::optional<reading::Process> process = header_of(file);
  return process && process->run_id == id;
}

std::uint64_t random_id() {
  std::random_device source;
  return std::uniform_int_distribution<std::uint64_t>(1, std::numeric_limits<std::uint64_t>::max())(source);
}

/// A path that no command takes for an option.
std::string as_argument(const fs::path& path) { return (path.string().starts_with('-') ? "./" : "") + path.string(); }

}  // namespace

ProfiledRun::ProfiledRun(const RunOptions& options)
    : modes_(options.modes),
      folder_(options.folder.empty() ? default_folder() : fs::path(options.folder)),
      id_(random_id()) {
  prepare(folder_);
  earlier_profiles_ = profiles_in(folder_);
}

fs::path ProfiledRun::make_subfolder(const RunOptions& options, const std::string& name) {
  const fs::path parent = ProfiledRun(options).folder_;
  for (unsigned number = 1;; ++number) {
    if (const fs::path folder = parent / fmt::format("{}-{}", name, number); create_directory(folder))
      return as_argument(folder);
  }
}

Variables ProfiledRun::variables() const {
  return {{"PROFRT", modes_.list()},
          {"PROFRT_OUT", absolute(folder_).string()},
          {"PROFRT_QUIET", "1"},
          {"PROFRT_RUN", fmt::format("{:016x}", id_)}};
}

std::vector<fs::path> ProfiledRun::profiles() const {
  std::vector<fs::path> files;
  for (const fs::path& file : profiles_in(folder_)) {
    if (!earlier_profiles_.contains(file) && is_of_run(file, id_)) files.push_back(file);
  }
  return files;
}

void ProfiledRun::announce(const std::vector<fs::path>& profiles, const Words& report_options) const {
  Words command = {"profrt-report"};
  append(command, report_options);
  std::string assignment;
  if (folder_ != default_folder()) {
    if (profiles.size() == 1) {
      command.push_back(as_argument(profiles.front()));
    } else if (profiles_in(folder_).size() == profiles.size()) {
      command.push_back(as_argument(folder_));
    } else {
      // Given as a path, the folder would be read whole, earlier runs included.
      assignment = fmt::format("PROFRT_OUT={} ", shell_line({folder_.string()}));
    }
  }
  const std::string where = profiles.size() == 1
                                ? fmt::format("the profile is {}; to read it", profiles.front().string())
                                : fmt::format("{} profiles are in {}; to read them", profiles.size(), folder_.string());
  note(fmt::format("{}, run: {}{}", where, assignment, shell_line(command)));
}

bool ProfiledRun::announce_if_it_goes_on() const {
  std::vector<std::uint32_t> pids;
  // A child shows by its parent's file until it has its own, which it may make while we look.
  for (std::vector<fs::path> seen, files; pids.empty() && (files = profiles()) != seen; seen = files) {
    std::vector<reading::Process> recordings;
    for (const fs::path& file : files) {
      if (std::optional<reading::Process> process = header_of(file)) recordings.push_back(std::move(*process));
    }
    pids = reading::still_recording(recordings);
  }
  if (pids.empty()) return false;
  const std::string assignment =
      folder_ == default_folder() ? "" : fmt::format("PROFRT_OUT={} ", shell_line({folder_.string()}));
  note(
      fmt::format("the run goes on in the background, in pid {}, and keeps recording to {}; to read it at any time, "
                  "run: {}profrt-report",
                  fmt::join(pids, ", "), folder_.string(), assignment));
  return true;
}

void ProfiledRun::suggest_comparing(const std::vector<fs::path>& profiles, const Words& report_options) const {
  // A file is PROGRAM.PID.profrt.
  const auto is_comparable = [&](const fs::path& earlier) {
    return earlier.stem().stem() == profiles.front().stem().stem();
  };
  if (std::ranges::none_of(earlier_profiles_, is_comparable)) return;
  Words command = {"profrt-report"};
  append(command, report_options);
  append(command, {"--diff", as_argument(folder_)});
  const std::string assignment =
      folder_ == default_folder() ? "" : fmt::format("PROFRT_OUT={} ", shell_line({folder_.string()}));
  note(fmt::format("{}{} compares it with the run before.", assignment, shell_line(command)));
}

bool ProfiledRun::keep_names(const Installation& installation, const std::vector<fs::path>& profiles,
                             const Words& report_options) {
  // A ring keeps the binaries themselves, and its files may go at any moment.
  const auto is_of_ring = [](const fs::path& file) {
    return header_of(file).value_or(reading::Process()).keep_ns != 0;
  };
  if (std::ranges::any_of(profiles, is_of_ring)) return true;
  // A build can leave more profiles than one command line holds.
  constexpr std::size_t most_at_once = 2000;
  for (std::size_t first = 0; first < profiles.size(); first += most_at_once) {
    // Nobody waits for a download here: a server's files are still there after a rebuild.
    Command command{{installation.require("bin/profrt-report").string(), "--keep-names"}, {{"DEBUGINFOD_URLS", ""}}};
    append(command.words, report_options);
    for (std::size_t i = first; i < std::min(first + most_at_once, profiles.size()); ++i)
      command.words.push_back(as_argument(profiles[i]));
    if (!run(command).succeeded()) return false;
  }
  return true;
}

bool ProfiledRun::report(const Installation& installation, const std::vector<fs::path>& profiles,
                         const Words& report_options) {
  Command command{{installation.require("bin/profrt-report").string()}};
  append(command.words, report_options);
  for (const fs::path& file : profiles) command.words.push_back(as_argument(file));
  return run(command).succeeded();
}

void ProfiledRun::conclude(const Installation& installation, const std::vector<fs::path>& profiles,
                           bool no_report) const {
  (no_report ? keep_names : report)(installation, profiles, {});
  suggest_comparing(profiles);
  announce(profiles);
}

}  // namespace profrt::launch
