#include "report/read/inputs.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <set>

#include "format/ring.h"
#include "report/model/failure.h"
#include "report/read/names/store.h"
#include "report/read/recording/reader.h"
#include "report/read/ring.h"
#include "report/read/saved/saved.h"
#include "report/text/printable.h"

namespace profrt::reading {
namespace {

namespace fs = std::filesystem;
using model::Failure;
using Kind = model::Warning::Kind;

constexpr std::string_view how_to_record =
    "\n  Record one with `PROFRT=1 ./program` (linked with -lprofrt) or `profrt record -- ./program`.";

std::vector<fs::path> files_in(const fs::path& folder, const RE2& pattern, std::error_code& error) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (RE2::FullMatch(entry.path().filename().native(), pattern)) files.push_back(entry.path());
  }
  std::ranges::sort(files, {}, &fs::path::native);
  return files;
}

class Collector {
 public:
  explicit Collector(const Search& search) : search_(search) {}

  void add_folder(const fs::path& folder) {
    // logrotate numbers or dates its copies.
    static const RE2 recording_name(R"((?s).+\.profrt([.-]\d+)?)", RE2::Latin1);
    static const RE2 saved_name(R"((?s).+\.profrtz)", RE2::Latin1);
    // Processes that gave up root write there.
    static const RE2 user_folder_name(R"(user-\d+)");
    std::error_code error;
    std::vector<fs::path> files = files_in(folder, recording_name, error);
    if (error) throw Failure(fmt::format("cannot list {}: {}.", folder.string(), error.message()));
    for (const fs::path& inner : files_in(folder, user_folder_name, error)) {
      if (!is_directory(inner, error)) continue;
      std::ranges::move(files_in(inner, recording_name, error), std::back_inserter(files));
      if (error) notes_.push_back({Kind::folder_unreadable, {inner.string(), error.message()}});
    }
    std::vector<fs::path> saved_files = files_in(folder, saved_name, error);
    if (files.empty()) {
      files = std::move(saved_files);
    } else if (!saved_files.empty()) {
      notes_.push_back({Kind::saved_file_left_out, {saved_files.front().string()}});
    }
    if (files.empty() && !notes_.empty() && notes_.back().kind == Kind::folder_unreadable)
      throw Failure(to_text(notes_.back()));
    if (files.empty()) throw Failure(fmt::format("{} holds no profile.{}", folder.string(), how_to_record));
    if (!seen_.insert(fs::canonical(folder, error)).second) return;
    for (const fs::path& file : files) {
      if (search_.left_out != nullptr && search_.left_out->contains(file)) continue;
      std::optional<RingFile> chunk = as_ring_file(file);
      chunk ? ring_.push_back(std::move(*chunk)) : add_file(file);
    }
  }

  /// Leaves the ring if that was written last, and else the newest run.
  void keep_newest() {
    const auto newest_chunk = std::ranges::max_element(ring_, {}, &RingFile::start_unix_ns);
    const auto is_later = [&](const Process& other) { return other.started_unix_ns > newest_chunk->start_unix_ns; };
    if (!ring_.empty() && std::ranges::none_of(inputs_.recorded, is_later)) return inputs_.recorded.clear();
    ring_.clear();
    drop_copies(inputs_.recorded);
    inputs_.recorded = newest_run(inputs_.recorded);
  }

  void add_file(const fs::path& file) {
    std::error_code error;
    const fs::path real = fs::canonical(file, error);
    if (!error && !seen_.insert(real).second) return;
    try {
      if (!error && !fs::is_regular_file(real, error)) {
        errors_.push_back(fmt::format("{} is not a regular file. Copy the profile into one.", file.string()));
      } else if (is_saved(file)) {
        inputs_.saved.push_back(file);
      } else {
        inputs_.recorded.push_back(read_process(file));
      }
    } catch (const EmptiedFile& problem) {
      emptied_.emplace_back(problem.what());
    } catch (const ReadError& problem) {
      errors_.emplace_back(problem.what());
    }
  }

  Inputs take() {
    const bool has_ring = !ring_.empty() || std::ranges::any_of(inputs_.recorded, &Process::keep_ns);
    if (has_ring || search_.is_live) {
      inputs_.extent = open_ring(std::move(ring_), search_.period, search_.is_live,
                                 std::bind_front(&Collector::open_chunk, this), inputs_.recorded);
    }
    if (inputs_.recorded.empty() && inputs_.saved.empty() && (!inputs_.extent || !errors_.empty())) {
      const std::vector<std::string>& causes = errors_.empty() ? emptied_ : errors_;
      throw Failure(causes.empty() ? fmt::format("no profile was named.{}", how_to_record) : causes.front());
    }
    drop_copies(inputs_.recorded);
    for (const std::string& error : errors_) inputs_.warnings.push_back({Kind::file_unreadable, {error}});
    inputs_.warnings.insert(inputs_.warnings.end(), notes_.begin(), notes_.end());
    return std::move(inputs_);
  }

 private:
  /// A ring's files come and go while it is read, and its processes may be killed as they begin one.
  std::optional<Process> open_chunk(const fs::path& file) {
    try {
      Process chunk = read_process(file);
      if (chunk.started_unix_ns != 0) return chunk;
      if (chunk.duration_ns != 0) notes_.push_back({Kind::file_damaged, {file.string()}});
    } catch (const EmptiedFile&) {
      return std::nullopt;
    } catch (const ReadError& problem) {
      if (std::error_code error; exists(file, error)) errors_.emplace_back(problem.what());
    }
    return std::nullopt;
  }

  const Search& search_;
  Inputs inputs_;
  std::vector<RingFile> ring_;
  std::vector<model::Warning> notes_;
  std::vector<std::string> errors_;
  std::vector<std::string> emptied_;
  std::set<fs::path> seen_;
};

Inputs find_newest_run(const Search& search) {
  const fs::path folder = default_folder();
  std::error_code error;
  if (!fs::is_directory(folder, error)) {
    throw Failure(fmt::format("no profile was named, and there is no folder {}.{}", folder.string(), how_to_record));
  }
  Collector collector(search);
  collector.add_folder(folder);
  collector.keep_newest();
  return collector.take();
}

std::string_view program_of(const Process& process) {
  return process.command.empty() ? "" : text::base_name(process.command.front());
}

/// Cargo ends the name of a test's or a benchmark's executable with a hash, which a new dependency changes.
bool is_same_program(const Process& a, const Process& b) {
  static const RE2 hash("-[0-9a-f]{16}$");
  std::array names{std::string(program_of(a)), std::string(program_of(b))};
  for (std::string& name : names) RE2::Replace(&name, hash, "-HASH");
  return a.modes == b.modes && names[0] == names[1];
}

bool has_same_arguments(const Process& a, const Process& b) {
  return a.command.size() == b.command.size() &&
         (a.command.empty() || std::equal(a.command.begin() + 1, a.command.end(), b.command.begin() + 1));
}

}  // namespace

/// Without surrounding spaces, as the runtime reads it.
fs::path default_folder() {
  constexpr std::string_view spaces = " \t\r\n";
  const char* variable = std::getenv("PROFRT_OUT");
  const std::string_view value = variable == nullptr ? "" : variable;
  const std::size_t start = value.find_first_not_of(spaces);
  if (start == std::string_view::npos) return "profrt-out";
  return value.substr(start, value.find_last_not_of(spaces) + 1 - start);
}

Inputs find_base(const fs::path& path, const Inputs& current, bool is_named, const Search& search) {
  Inputs base = find_inputs({&path, 1}, search);
  std::set<std::pair<std::uint64_t, std::uint32_t>> shown;
  for (const Process& process : current.recorded) shown.insert({process.started_unix_ns, process.key.pid});
  const auto is_shown = [&](const Process& process) {
    return shown.contains({process.started_unix_ns, process.key.pid});
  };
  std::error_code error;
  if (!is_directory(path, error) || std::ranges::none_of(base.recorded, is_shown)) return base;
  if (std::ranges::all_of(base.recorded, is_shown)) {
    if (!is_named) base.warnings.push_back({Kind::compared_with_itself, {path.string()}});
    return base;
  }

  const Process& first = *std::ranges::min_element(current.recorded, {}, &Process::started_unix_ns);
  std::vector<Process> rest = std::move(base.recorded);
  std::erase_if(rest, is_shown);
  std::vector<Process> with_other_arguments;
  while (!rest.empty()) {
    base.recorded = newest_run(rest);
    const Process& leader = base.recorded.front();
    if (leader.started_unix_ns < first.started_unix_ns && is_same_program(leader, first)) {
      if (has_same_arguments(leader, first)) return base;
      if (with_other_arguments.empty()) with_other_arguments = base.recorded;
    }
    std::set<fs::path> passed;
    for (const Process& process : base.recorded) passed.insert(process.file);
    std::erase_if(rest, [&](const Process& process) { return passed.contains(process.file); });
  }
  if (!with_other_arguments.empty()) {
    base.recorded = std::move(with_other_arguments);
    base.warnings.push_back({Kind::base_has_other_arguments, {base.recorded.front().file.string()}});
    return base;
  }
  throw Failure(fmt::format(
      "{} holds no earlier run of {} in the same mode.\n  Run it again, or give --diff the profile to compare with.",
      path.string(), program_of(first)));
}

Inputs find_inputs(std::span<const fs::path> paths, const Search& search) {
  if (paths.empty()) return find_newest_run(search);
  Collector collector(search);
  for (const fs::path& path : paths) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error) throw Failure(fmt::format("cannot open {}: {}.{}", path.string(), error.message(), how_to_record));
    // As when a script lists all that a folder of profiles holds.
    const fs::path name = path.filename();
    if (paths.size() > 1 &&
        (name == folder_name || name == format::ring::binaries_folder || name == format::ring::index_name))
      continue;
    if (fs::is_directory(status)) {
      collector.add_folder(path);
    } else {
      collector.add_file(path);
    }
  }
  return collector.take();
}

}  // namespace profrt::reading
