#include "report/read/ring.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <tuple>

#include "format/ring.h"
#include "report/read/recording/live_processes.h"
#include "report/read/recording/reader.h"

namespace profrt::reading {
namespace {

namespace fs = std::filesystem;
using model::TimeRange;

std::uint64_t end_of(const Process& chunk) { return chunk.started_unix_ns + chunk.duration_ns; }

/// When the last chunk of a recording ends at the latest. A file is cut to its length as its process ends, which dates
/// it. Until then, its size is a whole number of pages.
std::uint64_t latest_end(const RingFile& file) {
  struct stat status{};
  if (stat(file.path.c_str(), &status) != 0 || status.st_size % 4096 == 0) return model::never_ns;
  return std::max(file.start_unix_ns, static_cast<std::uint64_t>(status.st_mtime + 2) * 1'000'000'000);
}

/// As the name of its file has it, which no title changes.
std::string program_of(const Process& chunk) {
  const std::string name = chunk.file.stem();
  return name.substr(0, name.rfind('.'));
}

/// The last chunks of the processes that may still run. An idle one looks just like one that was killed. Where /proc
/// knows none of them, as in another container, each counts until its program has started anew.
std::vector<Process*> find_running(std::span<Process* const> last_chunks, bool& is_certain) {
  std::vector<Process*> running;
  std::ranges::copy_if(last_chunks, std::back_inserter(running),
                       [](const Process* chunk) { return !chunk->exited && is_alive(*chunk); });
  is_certain = !running.empty();
  std::ranges::copy_if(last_chunks, std::back_inserter(running), [&](const Process* chunk) {
    return !is_certain && !chunk->exited && std::ranges::none_of(last_chunks, [&](const Process* other) {
      return other->run_id != chunk->run_id && other->key.start_ticks != chunk->key.start_ticks &&
             other->began_unix_ns > end_of(*chunk) && program_of(*other) == program_of(*chunk) &&
             std::ranges::count(other->ancestors, chunk->key) == 0;
    });
  });
  // A process that has called exec runs only in its last image.
  const std::vector<Process*> candidates = running;
  std::erase_if(running, [&](const Process* chunk) {
    return std::ranges::any_of(candidates, [&](const Process* other) {
      return other->key == chunk->key && other->started_unix_ns > chunk->started_unix_ns;
    });
  });
  return running;
}

class Ring {
 public:
  Ring(std::vector<RingFile> files, const OpenChunk& open) : files_(std::move(files)), open_(open) {
    std::ranges::sort(files_, {}, [](const RingFile& file) { return std::tie(file.recording, file.start_unix_ns); });
    for (std::size_t index = 0; index < files_.size(); ++index)
      ends_.push_back(is_last(index) ? latest_end(files_[index]) : files_[index + 1].start_unix_ns);
  }

  /// Opens the last chunk of each recording that may end after `extent`, and widens that to hold all.
  std::vector<Process*> widen(TimeRange& extent) {
    std::vector<std::size_t> lasts;
    for (std::size_t index = 0; index < files_.size(); ++index) {
      extent.from_ns = std::min(extent.from_ns, files_[index].start_unix_ns);
      if (is_last(index)) lasts.push_back(index);
    }
    std::ranges::sort(lasts, std::greater(), [&](std::size_t index) { return ends_[index]; });
    std::vector<Process*> opened;
    for (std::size_t index : lasts) {
      if (ends_[index] <= extent.to_ns) break;
      // The very last may be so new that it has no header yet.
      if (chunk(index) == nullptr && has_predecessor(index)) ends_[--index] = model::never_ns;
      if (chunk(index) == nullptr) continue;
      opened.push_back(chunk(index));
      extent.to_ns = std::max(extent.to_ns, end_of(*opened.back()));
    }
    return opened;
  }

  void add_chunks_in(TimeRange range, std::vector<Process>& recordings) {
    std::map<std::size_t, const Process*> chosen;
    for (std::size_t index = 0; index < files_.size(); ++index) {
      const bool may_overlap = files_[index].start_unix_ns < range.to_ns && ends_[index] > range.from_ns;
      const Process* const found = may_overlap ? chunk(index) : nullptr;
      if (found == nullptr) continue;
      const bool holds_heap = found->has(Mode::heap) && found->runs_until_unix_ns > range.from_ns;
      if (end_of(*found) < range.from_ns && !holds_heap) continue;
      chosen[index] = found;
      // A new chunk repeats the live heap a moment after it begins.
      for (std::size_t at = index; has_predecessor(at) && !chosen.contains(at - 1); --at) {
        if (!chosen[at]->has(Mode::heap) || chosen[at]->has_live_heap || chunk(at - 1) == nullptr) break;
        chosen[at - 1] = chunk(at - 1);
      }
    }
    for (const auto& [index, process] : chosen) recordings.push_back(*process);
  }

 private:
  [[nodiscard]] bool has_predecessor(std::size_t index) const { return index > 0 && !is_last(index - 1); }
  [[nodiscard]] bool is_last(std::size_t index) const {
    return index + 1 == files_.size() || files_[index + 1].recording != files_[index].recording;
  }

  Process* chunk(std::size_t index) {
    const auto [known, is_new] = chunks_.try_emplace(index);
    std::optional<Process>& header = known->second;
    if (is_new) header = open_(files_[index].path);
    return header ? &*header : nullptr;
  }

  std::vector<RingFile> files_;
  std::vector<std::uint64_t> ends_;  ///< No earlier than the true ones.
  const OpenChunk& open_;
  std::map<std::size_t, std::optional<Process>> chunks_;
};

}  // namespace

std::optional<RingFile> as_ring_file(const fs::path& path) {
  static const RE2 name(fmt::format(R"((?s)(.+\.\d+-[0-9a-f]+){}(\d{{16}})\.profrt)", format::ring::time_prefix),
                        RE2::Latin1);
  RingFile file{path};
  if (!RE2::FullMatch(path.filename().native(), name, &file.recording, &file.start_unix_ns)) return std::nullopt;
  file.start_unix_ns *= 1000;
  return file;
}

TimeRange open_ring(std::vector<RingFile> files, const model::Period& period, bool ends_now, const OpenChunk& open,
                    std::vector<Process>& recordings) {
  TimeRange extent{model::never_ns, 0};
  for (const Process& other : recordings)
    extent = {std::min(extent.from_ns, other.started_unix_ns), std::max(extent.to_ns, end_of(other))};
  Ring ring(std::move(files), open);
  std::vector<Process*> last_chunks = ring.widen(extent);
  for (const std::vector<std::size_t>& chunks : group_chunks(recordings))
    last_chunks.push_back(&recordings[chunks.back()]);

  bool is_certain = false;
  const std::vector<Process*> running = find_running(last_chunks, is_certain);
  if (is_certain || ends_now) extent.to_ns = std::max(extent.to_ns, now_unix_ns());
  extent.from_ns = std::min(extent.from_ns, extent.to_ns);
  for (Process* const chunk : running) chunk->runs_until_unix_ns = extent.to_ns;
  ring.add_chunks_in(resolve(period, extent), recordings);
  return extent;
}

std::uint64_t now_unix_ns() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace profrt::reading
