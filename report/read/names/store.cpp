#include "report/read/names/store.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <tuple>
#include <utility>

namespace profrt::reading {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view extension = ".names";
constexpr std::size_t most_cached_files = 500;
constexpr std::uintmax_t most_cached_bytes = 100 << 20;

/// Empty for a user with no home.
fs::path cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && *cache == '/') return fs::path(cache) / "profrt/names";
  const char* home = std::getenv("HOME");
  return home != nullptr && *home == '/' ? fs::path(home) / ".cache/profrt/names" : fs::path();
}

std::string file_name(std::uint64_t run_id) { return fmt::format("{:016x}{}", run_id, extension); }

std::optional<Run> read(const fs::path& file) {
  std::error_code error;
  gzFile in = is_regular_file(file, error) ? gzopen(file.c_str(), "rbe") : nullptr;
  if (in == nullptr) return std::nullopt;
  std::string bytes;
  std::array<char, 1 << 16> block{};
  int size = 0;
  while ((size = gzread(in, block.data(), block.size())) > 0) bytes.append(block.data(), size);
  // Only a gzip stream has a checksum.
  const bool is_whole = size == 0 && gzdirect(in) == 0;
  return gzclose(in) == Z_OK && is_whole ? decode(bytes) : std::nullopt;
}

/// Replaces the file in one step, since another report may be reading it. Only its owner may, as it quotes source code.
bool write(const fs::path& folder, const std::string& name, std::string_view bytes) {
  std::error_code error;
  create_directories(folder, error);
  // In a folder that others can write, a link could lead anywhere.
  if (!is_directory(symlink_status(folder, error))) return false;
  std::string draft = (folder / "draft-XXXXXX").string();
  const int descriptor = mkostemp(draft.data(), O_CLOEXEC);
  if (descriptor < 0) return false;
  gzFile out = gzdopen(descriptor, "wb1");
  const bool is_written = gzfwrite(bytes.data(), 1, bytes.size(), out) == bytes.size();
  if (gzclose(out) == Z_OK && is_written && std::rename(draft.c_str(), (folder / name).c_str()) == 0) return true;
  unlink(draft.c_str());
  return false;
}

}  // namespace

void trim(const fs::path& folder, std::size_t most_files, std::uintmax_t most_bytes) {
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> files;
  std::error_code gone;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, gone)) {
    const std::uintmax_t size = entry.file_size(gone);
    if (!gone && entry.path().extension() == extension)
      files.emplace_back(entry.last_write_time(gone), size, entry.path());
  }
  std::ranges::sort(files, std::greater());
  std::uintmax_t bytes = 0;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const auto& [time, size, path] = files[i];
    bytes += size;
    if (i > 0 && (i >= most_files || bytes > most_bytes)) fs::remove(path, gone);
  }
}

std::uint64_t names_id(const Process& process) {
  if (process.keep_ns == 0) return process.run_id;
  const std::string folder = absolute(process.file).parent_path();
  return format::hash_bytes(folder.data(), folder.size(), process.started_unix_ns / 86'400'000'000'000) | 1;
}

Store::Entry& Store::of(const Process& process) {
  const std::uint64_t id = names_id(process);
  const auto [place, is_new] = entries_.try_emplace(id);
  Entry& entry = place->second;
  if (!is_new || id == 0) return entry;
  // A profile that was given another name has left its folder, and may lie among the user's other files.
  // A ring's folder has a cap, and copies of the binaries.
  if (process.keep_ns == 0 && process.file.stem().extension().string().starts_with(fmt::format(".{}", process.key.pid)))
    entry.folder = process.file.parent_path() / folder_name;
  for (const fs::path& folder : {process.file.parent_path() / folder_name, cache_folder()}) {
    std::optional<Run> run = folder.empty() ? std::nullopt : read(folder / file_name(id));
    if (!run) continue;
    entry.run = std::move(*run);
    break;
  }
  return entry;
}

bool Store::save() {
  const fs::path cache = cache_folder();
  bool has_cached = false;
  bool is_any_lost = false;
  for (auto& [run_id, entry] : entries_) {
    // A file whose first record is damaged has no run id.
    if (run_id == 0 || !std::exchange(entry.is_changed, false)) continue;
    const std::string bytes = encode(entry.run);
    const bool is_in_folder = write(entry.folder, file_name(run_id), bytes);
    const bool is_cached = write(cache, file_name(run_id), bytes);
    has_cached = has_cached || is_cached;
    is_any_lost = is_any_lost || (!is_in_folder && !is_cached);
  }
  if (has_cached) trim(cache, most_cached_files, most_cached_bytes);
  return !is_any_lost;
}

}  // namespace profrt::reading
