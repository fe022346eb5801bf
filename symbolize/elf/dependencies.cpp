#include "symbolize/elf/dependencies.h"

#include <deque>
#include <set>

#include "symbolize/demanglers/characters.h"
#include "symbolize/elf/bytes.h"

namespace profrt::symbolize {
namespace {

namespace fs = std::filesystem;

void append(Paths& paths, const Paths& more) { paths.insert(paths.end(), more.begin(), more.end()); }

fs::path real_path(const fs::path& path) {
  std::error_code error;
  fs::path real = fs::canonical(path, error);
  return error ? path : real;
}

/// What ldconfig's cache lists under `name`, leaving out builds for particular CPUs.
Paths cached_paths(std::string_view cache, std::string_view name) {
  struct Entry {
    std::uint32_t flags, name, path, unused;
    std::uint64_t capabilities;
  };
  constexpr std::size_t count_offset = 20;
  constexpr std::size_t entries_offset = 48;
  cache = slice(cache, cache.find("glibc-ld.so.cache1.1"));
  const std::uint64_t count = read_at<std::uint32_t>(cache, count_offset).value_or(0);
  Paths paths;
  for_each_entry<Entry>(slice(cache, entries_offset, count * sizeof(Entry)), [&](const Entry& entry, std::size_t) {
    if (entry.capabilities == 0 && string_at(cache, entry.name) == name)
      paths.emplace_back(string_at(cache, entry.path));
  });
  return paths;
}

Paths candidates(std::string_view name, const ElfFile& user, const Paths& rpath, std::string_view cache) {
  if (name.find('/') != std::string_view::npos) return {name};
  Paths paths = user.dynamic_value(DT_RUNPATH) ? Paths{} : rpath;
  append(paths, split_search_path(environment_value("LD_LIBRARY_PATH")));
  append(paths, library_folders(user, DT_RUNPATH));
  for (fs::path& folder : paths) folder /= name;
  append(paths, cached_paths(cache, name));
  for (const char* const folder : {"/lib64", "/usr/lib64", "/lib", "/usr/lib"})
    paths.push_back(fs::path(folder) / name);
  return paths;
}

std::optional<ElfFile> first_loadable(const Paths& paths, const ElfFile& user) {
  for (const fs::path& path : paths) {
    auto library = ElfFile::open(path.lexically_normal());
    if (library && library->header().e_machine == user.header().e_machine) return library;
  }
  return std::nullopt;
}

}  // namespace

Paths library_folders(const ElfFile& file, std::int64_t tag) {
  const std::string origin = real_path(file.file().path).parent_path();
  Paths folders;
  for (const std::string_view list : file.dynamic_strings(tag)) {
    for (const fs::path& folder : split_search_path(list)) {
      std::string text = folder;
      replace_all(text, "${ORIGIN}", origin);
      replace_all(text, "$ORIGIN", origin);
      folders.emplace_back(text);
    }
  }
  return folders;
}

Dependencies find_dependencies(const ElfFile& file) {
  const MappedFile cache = map_file("/etc/ld.so.cache").value_or(MappedFile{});
  Dependencies result;
  std::set<std::string_view> names;
  std::set<fs::path> files{real_path(file.file().path)};

  // Unlike a RUNPATH, an RPATH also serves the libraries below its owner.
  std::deque<std::pair<ElfFile, Paths>> pending{{file, {}}};
  for (; !pending.empty(); pending.pop_front()) {
    const auto& [user, inherited] = pending.front();
    Paths rpath = user.dynamic_value(DT_RUNPATH) ? Paths{} : library_folders(user, DT_RPATH);
    append(rpath, inherited);
    for (const std::string_view name : user.dynamic_strings(DT_NEEDED)) {
      if (!names.insert(name).second) continue;
      const auto library = first_loadable(candidates(name, user, rpath, cache.bytes), user);
      if (!library) {
        result.missing.emplace_back(name);
      } else if (files.insert(real_path(library->file().path)).second) {
        result.found.push_back(*library);
        pending.emplace_back(*library, rpath);
      }
    }
  }
  return result;
}

}  // namespace profrt::symbolize
