#include "symbolize/elf/dependencies.h"

#include <deque>
#include <set>

#include "symbolize/demanglers/characters.h"
#include "symbolize/elf/bytes.h"
#include "symbolize/elf/platform.h"

namespace profrt::symbolize {
namespace {

namespace fs = std::filesystem;

void append(Paths& paths, const Paths& more) { paths.insert(paths.end(), more.begin(), more.end()); }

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

/// Where a program's loader looks for libraries.
class Loader {
 public:
  Loader(const ElfFile& program, const Sysroot& sysroot) : sysroot_(sysroot), is_musl_(uses_musl(program)) {
    for (const fs::path& folder : split_search_path(environment_value("LD_LIBRARY_PATH")))
      from_environment_.push_back(sysroot.find(folder));
    const std::string target = target_of(program);
    if (!is_musl_) {
      cache_ = sysroot.map(sysroot.local("/etc/ld.so.cache")).value_or(MappedFile{});
      defaults_ = {
          fs::path("/lib") / target, fs::path("/usr/lib") / target, "/lib64", "/usr/lib64", "/lib", "/usr/lib"};
      return;
    }
    const std::string name = fmt::format("ld-musl-{}", target.substr(0, target.find('-')));
    musl_ = loader_of(program).empty() ? fs::path("/lib") / (name + ".so.1") : loader_of(program);
    const auto file = sysroot.map(sysroot.local(musl_.parent_path().parent_path() / "etc" / (name + ".path")));
    std::string list(file ? file->bytes : "/lib:/usr/local/lib:/usr/lib");
    std::ranges::replace(list, '\n', ':');
    defaults_ = split_search_path(list);
  }

  /// The folders of `user` that also serve the libraries below it. Under glibc a RUNPATH's do not.
  [[nodiscard]] Paths handed_down(const ElfFile& user) const {
    if (!user.dynamic_value(DT_RUNPATH)) return library_folders(user, DT_RPATH, sysroot_);
    return is_musl_ ? library_folders(user, DT_RUNPATH, sysroot_) : Paths{};
  }

  [[nodiscard]] std::optional<ElfFile> find(std::string_view name, const ElfFile& user, const Paths& rpath) const {
    for (const fs::path& path : candidates(name, user, rpath)) {
      auto library = ElfFile::open(sysroot_.recorded(path) ? path : path.lexically_normal(), nullptr, sysroot_);
      if (library && library->header().e_machine == user.header().e_machine) return library;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] Paths candidates(std::string_view name, const ElfFile& user, const Paths& rpath) const {
    if (name.find('/') != std::string_view::npos) return {sysroot_.find(name)};
    // musl's loader is all of these itself.
    constexpr std::string_view parts_of_musl[] = {"libc.",  "libpthread.", "librt.",  "libm.",
                                                  "libdl.", "libutil.",    "libxnet."};
    if (is_musl_ && std::ranges::any_of(parts_of_musl, [&](std::string_view part) { return name.starts_with(part); }))
      return {sysroot_.local(musl_)};

    const bool has_runpath = !is_musl_ && user.dynamic_value(DT_RUNPATH);
    const bool is_rpath_first = !is_musl_ && !has_runpath;
    Paths paths = is_rpath_first ? rpath : Paths{};
    append(paths, from_environment_);
    if (!is_rpath_first) append(paths, has_runpath ? library_folders(user, DT_RUNPATH, sysroot_) : rpath);
    for (fs::path& folder : paths) folder /= name;
    for (const fs::path& path : cached_paths(cache_.bytes, name)) paths.push_back(sysroot_.local(path));
    for (const fs::path& folder : defaults_) paths.push_back(sysroot_.local(folder / name));
    return paths;
  }

  const Sysroot& sysroot_;
  bool is_musl_;
  fs::path musl_;
  MappedFile cache_;
  Paths from_environment_;
  Paths defaults_;
};

}  // namespace

Paths library_folders(const ElfFile& file, std::int64_t tag, const Sysroot& sysroot) {
  const std::string origin = sysroot.real_path(file.file().path).parent_path();
  Paths folders;
  for (const std::string_view list : file.dynamic_strings(tag)) {
    for (const fs::path& folder : split_search_path(list)) {
      std::string text = folder;
      replace_all(text, "${ORIGIN}", origin);
      replace_all(text, "$ORIGIN", origin);
      folders.push_back(folder.is_absolute() ? sysroot.find(text) : fs::path(text));
    }
  }
  return folders;
}

Dependencies find_dependencies(const ElfFile& file, const Sysroot& sysroot) {
  const Loader loader(file, sysroot);
  Dependencies result;
  std::set<std::string_view> names;
  std::set<fs::path> files{sysroot.real_path(file.file().path)};

  std::deque<std::pair<ElfFile, Paths>> pending{{file, {}}};
  for (; !pending.empty(); pending.pop_front()) {
    const auto& [user, inherited] = pending.front();
    Paths rpath = loader.handed_down(user);
    append(rpath, inherited);
    for (const std::string_view name : user.dynamic_strings(DT_NEEDED)) {
      if (!names.insert(name).second) continue;
      const auto library = loader.find(name, user, rpath);
      if (!library) {
        result.missing.emplace_back(name);
      } else if (files.insert(sysroot.real_path(library->file().path)).second) {
        result.found.push_back(*library);
        pending.emplace_back(*library, rpath);
      }
    }
  }
  return result;
}

}  // namespace profrt::symbolize
