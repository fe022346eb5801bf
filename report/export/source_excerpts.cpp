#include "report/export/source_excerpts.h"

#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "report/text/printable.h"
#include "report/text/source_files.h"

namespace profrt::exporting {
namespace {

constexpr std::uint64_t lines_before = 8;
constexpr std::uint64_t lines_after = 12;
constexpr std::size_t longest_line = 300;

bool written_since(const std::string& path, std::uint64_t unix_ns) {
  struct stat status{};
  if (unix_ns == 0 || stat(path.c_str(), &status) != 0) return false;
  return status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec > static_cast<std::int64_t>(unix_ns);
}

SourceExcerpt excerpt(const std::string& path, const std::set<std::uint32_t>& anchors, std::uint64_t started_unix_ns) {
  SourceExcerpt result{path, written_since(path, started_unix_ns), {}};
  text::SourceFiles reader;
  const std::span<const std::string> lines = reader.lines(path);
  for (const std::uint64_t anchor : anchors) {
    const std::uint64_t last = std::min<std::uint64_t>(anchor + lines_after, lines.size());
    for (std::uint64_t line = anchor > lines_before ? anchor - lines_before : 1; line <= last; ++line) {
      const auto [entry, is_new] = result.lines.try_emplace(static_cast<std::uint32_t>(line));
      if (is_new) entry->second = text::fit_start(lines[line - 1], longest_line);
    }
  }
  return result;
}

}  // namespace

std::vector<SourceExcerpt> source_excerpts(const model::Profile& profile, const Subset& subset) {
  std::vector<std::set<std::uint32_t>> anchors(subset.files.size());
  const auto anchor = [&](const auto& place) {
    if (place.file != model::none && place.line > 0) anchors[subset.files.at(place.file)].insert(place.line);
  };
  for (const model::Id frame : subset.frames.old_ids()) anchor(profile.frames[frame]);
  for (const model::Id function : subset.functions.old_ids()) anchor(profile.functions[function]);

  std::vector<SourceExcerpt> excerpts;
  for (const model::Id file : subset.files.old_ids()) {
    excerpts.push_back(excerpt(profile.files[file], anchors[subset.files.at(file)], profile.started_unix_ns));
  }
  return excerpts;
}

}  // namespace profrt::exporting
