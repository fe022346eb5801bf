#include "symbolize/debug/locator.h"

#include <fmt/format.h>
#include <zlib.h>

#include "symbolize/debug/identity.h"
#include "symbolize/elf/bytes.h"
#include "symbolize/elf/export_list.h"
#include "symbolize/elf/mini_debug_info.h"

namespace profrt::symbolize {
namespace {

namespace fs = std::filesystem;

struct DebugLink {
  std::string name;
  std::optional<std::uint32_t> checksum;
};

DebugLink read_debug_link(const ElfFile& file) {
  const std::string_view bytes = file.section_bytes(".gnu_debuglink");
  const std::string_view name = string_at(bytes, 0);
  return {fs::path(name).filename(), read_at<std::uint32_t>(bytes, name.size() / 4 * 4 + 4)};
}

std::uint32_t checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

bool has_code(const ElfFile& file) {
  return std::ranges::none_of(file.sections(), [](const Section& section) {
    return section.is_code() && section.header.sh_type == SHT_NOBITS;
  });
}

bool has_symbols(const ElfFile& file) { return !file.full_symbols().entries.empty(); }

/// The file at one of `paths` with the highest score above 0. The search stops at the first that scores `best`.
template <typename Score>
std::optional<ElfFile> best_of(const Sysroot& sysroot, const Paths& paths, int best, Score score) {
  std::optional<ElfFile> chosen;
  int highest = 0;
  for (const fs::path& path : paths) {
    auto file = ElfFile::open(path, nullptr, sysroot);
    const int value = file && file->is_whole() ? score(*file) : 0;
    if (value <= highest) continue;
    chosen = std::move(file);
    highest = value;
    if (highest == best) break;
  }
  return chosen;
}

/// A debug file is matched before it is used, so this machine's can serve beside the other's.
Paths system_debug_dirs(const Sysroot& sysroot) {
  const fs::path folder = "/usr/lib/debug";
  return sysroot.empty() ? Paths{folder} : Paths{sysroot.local(folder), folder};
}

}  // namespace

std::vector<const ElfFile*> ModuleFiles::all() const {
  std::vector<const ElfFile*> files{&binary};
  if (debug) files.push_back(&*debug);
  if (mini_debug) files.push_back(&*mini_debug);
  return files;
}

const ElfFile* ModuleFiles::with_dwarf() const {
  if (binary.has_dwarf()) return &binary;
  return debug && debug->has_dwarf() ? &*debug : nullptr;
}

Locator::Locator(const Options& options, Network network, std::vector<std::string>& warnings)
    : sysroot_(options.sysroot),
      debug_dirs_(options.debug_dirs.value_or(system_debug_dirs(options.sysroot))),
      dirs_are_users_(options.debug_dirs.has_value()),
      network_(network),
      warnings_(warnings) {}

Paths Locator::places(std::string_view build_id, const fs::path& loaded_from,
                      const std::vector<std::string>& names) const {
  const std::string id = to_hex(build_id);
  Paths paths;
  for (const fs::path& folder : debug_dirs_) {
    if (id.size() > 2) {
      const fs::path by_id = folder / ".build-id" / id.substr(0, 2) / id.substr(2);
      paths.insert(paths.end(), {by_id.native() + ".debug", by_id});
    }
    for (const std::string& name : names) {
      paths.insert(paths.end(), {folder / name, folder / loaded_from.parent_path().relative_path() / name});
    }
  }
  // An old binary is often kept under another name. The system's folder is too large to search like that.
  for (const fs::path& folder : dirs_are_users_ ? debug_dirs_ : Paths{}) {
    const Paths entries = entries_of(folder);
    paths.insert(paths.end(), entries.begin(), entries.end());
  }
  return paths;
}

std::optional<ElfFile> Locator::fetch(Artifact artifact, std::string_view build_id) {
  return network_ == Network::allowed ? fetch_from_debuginfod(artifact, build_id, warnings_) : std::nullopt;
}

std::optional<ElfFile> Locator::find_where_loaded(const ModuleIdentity& module) const {
  if (!module.image.empty()) return ElfFile::parse(file_in_memory(module.path, module.image));
  Paths paths{module.path, module.real_path};
  if (!sysroot_.empty()) paths.insert(paths.begin(), {sysroot_.local(module.path), sysroot_.local(module.real_path)});
  paths.insert(paths.end(), module.copies.begin(), module.copies.end());
  return best_of(sysroot_, paths, 1, [&](const ElfFile& file) { return compare(module, file) == Match::same ? 1 : 0; });
}

std::string Locator::why_not_found(const ModuleIdentity& module) const {
  if (module.was_gone) {
    return module.path.starts_with("/memfd:") ? "was loaded from memory"
                                              : "was deleted, replaced or out of reach while the program ran";
  }
  if (!module.image.empty()) return "is damaged in the profile";
  std::string cause;
  const auto file = ElfFile::open(sysroot_.local(module.path), &cause, sysroot_);
  if (file) cause = file->is_whole() ? describe_difference(module, *file) : "is cut short or damaged";
  if (!sysroot_.empty()) return fmt::format("under --sysroot {} {}", sysroot_.folder().native(), cause);
  return cause == "does not exist" ? "was deleted or moved after this profile was recorded" : cause;
}

std::optional<ElfFile> Locator::find_binary(const ModuleIdentity& module) {
  if (auto file = find_where_loaded(module)) return file;
  if (auto copy = find_copy(module)) return copy;
  warnings_.push_back(fmt::format(
      "{} {}, so {}. {} --debug-dir with a folder that holds the binary as it ran.{}", module.path,
      why_not_found(module),
      module.functions.empty() ? "its functions are shown as addresses" : "only its exported functions have names",
      module.was_gone ? "Pass" : "Record again, or pass",
      module.was_gone || !sysroot_.empty() ? "" : " If it ran in a container or on another machine, pass --sysroot."));
  return make_export_list(module);
}

std::optional<ElfFile> Locator::find_copy(const ModuleIdentity& module) {
  const std::string name = fs::path(module.path).filename();
  auto copy =
      best_of(sysroot_, places(module.build_id, module.path, {name, name + ".debug"}), 3, [&](const ElfFile& file) {
        const Match match = compare(module, file);
        if (match == Match::same) return has_code(file) ? 3 : 2;
        // What is short of proof needs the user's word. Even that is not enough for the successor of a file that was
        // gone.
        std::error_code ignored;
        if (match == Match::different || !dirs_are_users_) return 0;
        return module.was_gone && fs::equivalent(file.file().path, module.path, ignored) ? 0 : 1;
      });
  if (copy && compare(module, *copy) == Match::unproven) {
    warnings_.push_back(
        fmt::format("{} is taken for the binary that ran, because its size and sampled content agree. Nothing else "
                    "confirms it, so if it is a rebuild, names may be wrong. Link with -Wl,--build-id to be sure.",
                    copy->file().path.native()));
  }
  if (!copy) copy = fetch(Artifact::executable, module.build_id);
  return copy ? copy : fetch(Artifact::debug_info, module.build_id);
}

std::optional<ElfFile> Locator::find_debug_file(const ElfFile& binary, const fs::path& loaded_from) {
  const std::string_view build_id = binary.build_id();
  const DebugLink link = read_debug_link(binary);
  if (build_id.empty() && !link.checksum) return std::nullopt;
  std::vector<std::string> names{loaded_from.filename().native() + ".debug"};
  if (!link.name.empty()) names.insert(names.begin(), link.name);

  Paths paths;
  for (const fs::path& folder : {sysroot_.local(loaded_from.parent_path()), binary.file().path.parent_path()}) {
    for (const std::string& name : names) paths.insert(paths.end(), {folder / name, folder / ".debug" / name});
  }
  const Paths elsewhere = places(build_id, loaded_from, names);
  paths.insert(paths.end(), elsewhere.begin(), elsewhere.end());

  fs::path stale;
  auto found = best_of(sysroot_, paths, 2, [&](const ElfFile& file) {
    if (!file.has_dwarf() && (!has_symbols(file) || has_symbols(binary))) return 0;
    const bool is_linked = file.file().path.filename() == link.name;
    const bool matches =
        build_id.empty() ? is_linked && link.checksum == checksum(file.file().bytes) : file.build_id() == build_id;
    if (!matches && is_linked) stale = file.file().path;
    return !matches ? 0 : file.has_dwarf() ? 2 : 1;
  });
  if (!found || !found->has_dwarf()) {
    if (auto fetched = fetch(Artifact::debug_info, build_id)) return fetched;
  }
  if (!found && !stale.empty()) {
    warnings_.push_back(
        fmt::format("{} belongs to another build of {}, and was not used. Pass --debug-dir with a "
                    "folder that holds the matching debug file.",
                    stale.native(), loaded_from.native()));
  }
  return found;
}

ModuleFiles Locator::add_debug_files(ElfFile binary, const fs::path& loaded_from) {
  ModuleFiles files{std::move(binary), std::nullopt, std::nullopt};
  if (!files.binary.has_dwarf()) files.debug = find_debug_file(files.binary, loaded_from);
  if (!files.debug || !has_symbols(*files.debug)) files.mini_debug = read_mini_debug_info(files.binary);
  return files;
}

std::optional<ElfFile> Locator::find_supplement(const ElfFile& file) {
  const std::string_view link = file.section_bytes(".gnu_debugaltlink");
  const fs::path name = string_at(link, 0);
  const std::string_view build_id = slice(link, name.native().size() + 1);
  if (name.empty() || build_id.empty()) return std::nullopt;

  Paths paths = places(build_id, name, {name.filename()});
  const fs::path system_relative = name.lexically_relative("/usr/lib/debug");
  if (system_relative.empty() || *system_relative.begin() == "..") {
    paths.insert(paths.begin(), {sysroot_.real_path(file.file().path).parent_path() / name, sysroot_.local(name)});
  } else {
    for (const fs::path& folder : debug_dirs_) paths.insert(paths.begin(), folder / system_relative);
  }
  auto found =
      best_of(sysroot_, paths, 1, [&](const ElfFile& candidate) { return candidate.build_id() == build_id ? 1 : 0; });
  return found ? found : fetch(Artifact::debug_info, build_id);
}

}  // namespace profrt::symbolize
