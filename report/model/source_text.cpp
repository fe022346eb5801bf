#include "report/model/source_text.h"

#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>

namespace profrt::model {
namespace {

std::uint64_t nanoseconds(timespec time) {
  return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + static_cast<std::uint64_t>(time.tv_nsec);
}

std::uint16_t checksum_of(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  return static_cast<std::uint16_t>(crc32_z(0, reinterpret_cast<const Bytef*>(line.data()), line.size()));
}

}  // namespace

std::uint64_t compiled_version(const std::string& path, std::uint64_t built_unix_ns, std::uint64_t started_unix_ns) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return 0;
  const std::uint64_t modified = nanoseconds(status.st_mtim);
  // `mv` and `cp -p` put another version in place under an old date, but cannot set the time of the inode's change.
  const bool since_run = started_unix_ns != 0 && std::max(modified, nanoseconds(status.st_ctim)) > started_unix_ns;
  const bool since_build = built_unix_ns != 0 && modified > built_unix_ns;
  return since_run || since_build ? SourceFile::overwritten : modified;
}

bool is_on_disk(const std::string& path, std::uint64_t modified_ns) {
  return compiled_version(path, 0, 0) == modified_ns;
}

bool SourceText::disk_agrees(const SourceFile& file, std::uint32_t number) {
  const auto known = file.checksums.find(number);
  return known != file.checksums.end() && number <= disk_.lines(file.path).size() &&
         known->second == checksum_of(disk_.line(file.path, number));
}

SourceText::State SourceText::state_of(Id file) {
  if (states_[file] != State::unread) return states_[file];
  const SourceFile& source = profile_.files[file];
  if (disk_.lines(source.path).empty()) return states_[file] = State::missing;
  // Another checkout of the same text has another date.
  const auto agrees = [&](const auto& entry) { return disk_agrees(source, entry.first); };
  const bool same = is_on_disk(source.path, source.modified_ns) ||
                    (!source.checksums.empty() && std::ranges::all_of(source.checksums, agrees));
  return states_[file] = same ? State::same : State::edited;
}

std::optional<std::string_view> SourceText::line(Id file, std::uint32_t number) {
  const SourceFile& source = profile_.files[file];
  if (const auto kept = source.kept_lines.find(number); kept != source.kept_lines.end()) return kept->second;
  if (number == 0 || number > disk_.lines(source.path).size()) return std::nullopt;
  if (state_of(file) != State::same && !disk_agrees(source, number)) return std::nullopt;
  return disk_.line(source.path, number);
}

std::optional<std::uint16_t> SourceText::checksum(Id file, std::uint32_t number) {
  const auto& checksums = profile_.files[file].checksums;
  if (const auto known = checksums.find(number); known != checksums.end()) return known->second;
  const std::optional<std::string_view> text = line(file, number);
  return text ? std::optional(checksum_of(*text)) : std::nullopt;
}

void replace_text_with_checksums(Profile& profile) {
  std::vector<SourceFile> files;
  files.reserve(profile.files.size());
  for (const SourceFile& file : profile.files) files.push_back({file.path, file.modified_ns});
  SourceText text(profile);
  const auto add = [&](const auto& place) {
    if (place.file == none) return;
    if (const auto sum = text.checksum(place.file, place.line)) files[place.file].checksums[place.line] = *sum;
  };
  std::ranges::for_each(profile.frames, add);
  std::ranges::for_each(profile.functions, add);
  profile.files = std::move(files);
}

}  // namespace profrt::model
