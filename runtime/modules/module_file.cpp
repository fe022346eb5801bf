#include "runtime/modules/module_file.h"

#include <linux/magic.h>
#include <sys/auxv.h>
#include <sys/statfs.h>

#include <cstring>

#include "format/fingerprint.h"
#include "runtime/libc/loader.h"
#include "runtime/os/birth_time.h"
#include "runtime/os/file.h"
#include "runtime/os/proc.h"
#include "runtime/os/time.h"
#include "runtime/sandbox/needs.h"

namespace profrt::modules {
namespace {

constexpr const char* own_executable = "/proc/self/exe";

const char* path_given_to_exec() noexcept {
  const auto* path = reinterpret_cast<const char*>(libc::auxiliary_value(AT_EXECFN));
  return path != nullptr ? path : "";
}

/// Whether the file starts with the headers that the image has in memory.
bool is_file_of(const os::File& file, const os::ElfImage& image) noexcept {
  char on_disk[sizeof(Elf64_Ehdr) + 8 * sizeof(Elf64_Phdr)];
  return file.read_at(0, on_disk, sizeof on_disk) &&
         std::memcmp(on_disk, reinterpret_cast<const void*>(image.extent().low), sizeof on_disk) == 0;
}

bool is_regular(const char* path) noexcept {
  const auto status = os::status_of(path);
  return status && S_ISREG(status->st_mode);
}

/// Leaves `path` empty unless a mapping has just that range.
void read_mapping_link(os::AddressRange range, base::Path& path) noexcept {
  base::Text<64> link;
  ((link << "/proc/self/map_files/").append_hex(range.low) << "-").append_hex(range.high);
  path.clear();
  os::read_link(link.c_str(), path);
}

/// The first segment is nearly always a mapping of its own. Unlike the list, its link is as quick however many there
/// are.
void read_first_mapping_link(const os::ElfImage& image, base::Path& path) noexcept {
  const Elf64_Phdr* const first = image.find_segment(PT_LOAD);
  if (first == nullptr) return path.clear();
  const os::AddressRange range = image.range_of(*first);
  read_mapping_link(
      {os::round_down(range.low, os::page_size()), os::round_down(range.high + os::page_size() - 1, os::page_size())},
      path);
}

[[gnu::noinline]] bool is_mapped_from(const os::ElfImage& image, std::string_view real_path) noexcept {
  base::Path mapped;
  read_first_mapping_link(image, mapped);
  return !real_path.empty() && mapped.view() == real_path && !real_path.ends_with(os::deleted_suffix);
}

/// Overlayfs copies a file when it is first changed, and the copy has the same inode number but a later birth.
bool may_be_copied_up(const os::File& file, std::uint64_t since_unix_ns) noexcept {
  struct statfs system{};
  if (os::syscall(SYS_fstatfs, file.descriptor(), &system) == 0 && system.f_type != OVERLAYFS_SUPER_MAGIC) return false;
  const std::optional<std::uint64_t> birth_ns = os::birth_unix_ns(file.descriptor());
  return !birth_ns || *birth_ns > since_unix_ns;
}

/// Whether `file` is the one that is mapped at `address`. No value if /proc does not tell.
std::optional<bool> is_mapped_at(const os::File& file, std::uintptr_t address) noexcept {
  if (!sandbox::can(sandbox::Need::inspecting_files)) return std::nullopt;
  void* const page = os::map_or_null(os::page_size(), PROT_READ, MAP_PRIVATE, file.descriptor());
  std::optional<os::FileId> loaded;
  std::optional<os::FileId> opened;
  os::for_each_mapping("/proc/self/maps", [&](const os::Mapping& mapping) {
    if (mapping.range.contains(address)) loaded = mapping.file;
    if (mapping.range.contains(reinterpret_cast<std::uintptr_t>(page))) opened = mapping.file;
    return !loaded || !opened;
  });
  os::release(page, os::page_size());
  return loaded && opened ? std::optional(*loaded == *opened) : std::nullopt;
}

bool has_build_id(const os::File& file, const os::ElfImage& image, os::Bytes id) noexcept {
  const auto address = reinterpret_cast<std::uintptr_t>(id.data());
  std::uint8_t on_disk[64];
  const std::size_t size = std::min(id.size(), sizeof on_disk);
  for (const Elf64_Phdr& segment : image.segments) {
    const os::AddressRange range = image.range_of(segment);
    if (segment.p_type != PT_LOAD || !range.contains(address)) continue;
    return file.read_at(segment.p_offset + (address - range.low), on_disk, size) &&
           std::memcmp(on_disk, id.data(), size) == 0;
  }
  return false;
}

std::uint64_t fingerprint_of(const os::File& file) noexcept {
  const auto status = os::status_of(file.descriptor());
  const auto read = [&](std::uint64_t offset, void* buffer, std::size_t count) {
    return file.read_at(offset, buffer, count);
  };
  return status ? format::fingerprint(static_cast<std::uint64_t>(status->st_size), read) : 0;
}

/// Of the image's constant segments as `file` has them, or with no file as they are in memory.
std::uint64_t loaded_fingerprint_of(const os::ElfImage& image, const os::File* file = nullptr) noexcept {
  const auto read = [&](const Elf64_Phdr& segment, std::uint64_t offset, void* buffer, std::size_t count) {
    if (file != nullptr) return file->read_at(segment.p_offset + offset, buffer, count);
    const std::uintptr_t address = image.range_of(segment).low + offset;
    if (!os::is_readable(address, count)) return false;
    std::memcpy(buffer, reinterpret_cast<const void*>(address), count);
    return true;
  };
  return format::loaded_fingerprint(image.segments, read);
}

/// Two builds can differ in their symbols alone, so with no build id it is for the kernel to say which is loaded.
bool is_loaded_file(const os::File& file, const struct stat& status, std::string_view real_path, const Module& module,
                    std::uint64_t known_loaded_unix_ns) noexcept {
  const os::ElfImage& image = module.code.elf;
  if (const os::Bytes id = image.build_id(); !id.empty()) return has_build_id(file, image, id);
  if (!is_file_of(file, image)) return false;
  // Age alone is not enough: a link or a folder on the way to an old file may have been switched.
  const bool is_untouched = os::to_ns(status.st_ctim) <= known_loaded_unix_ns;
  if (is_untouched && is_mapped_from(image, real_path)) return true;
  const std::optional<bool> is_mapped = is_mapped_at(file, module.extent.low);
  if (is_mapped == false) return false;
  // On overlayfs a write leaves the mapping with the old bytes, and the file with the same inode.
  const std::uint64_t modified_ns = os::to_ns(status.st_mtim);
  const bool is_newer = modified_ns > known_loaded_unix_ns && modified_ns <= os::read_clock(CLOCK_REALTIME);
  if (is_newer && module.code.permanent && (!is_mapped || may_be_copied_up(file, known_loaded_unix_ns))) return false;
  // Comparing is the last resort, since a breakpoint changes the code in memory.
  return (is_mapped && is_untouched) || loaded_fingerprint_of(image, &file) == loaded_fingerprint_of(image);
}

/// Fills in `found` if `path` leads to the file that was loaded. Outside a sandbox it opens only a regular file.
bool try_path(const char* path, const Module& module, std::uint64_t known_loaded_unix_ns, bool wants_identity,
              ModuleFile& found) noexcept {
  const bool is_sandboxed = !sandbox::can(sandbox::Need::inspecting_files);
  // The report checks a build id for itself.
  const bool has_id = !module.code.elf.build_id().empty();
  if (is_sandboxed && has_id) return true;
  if (!is_sandboxed && !is_regular(path)) return false;
  const os::File file(path);
  const auto status = file.is_open() || is_sandboxed ? os::status_of(file.descriptor()) : os::status_of(path);
  if (!status) return false;
  base::Text<64> link;
  if (file.is_open() && !is_sandboxed)
    os::read_link((link << "/proc/self/fd/" << file.descriptor()).c_str(), found.real_path);
  // The host may be out of descriptors.
  const bool is_left_to_report = !file.is_open() && has_id;
  if (!is_left_to_report && !is_loaded_file(file, *status, found.real_path.view(), module, known_loaded_unix_ns)) {
    found.real_path.clear();
    if (wants_identity && found.identity.replacement_fingerprint == 0)
      found.identity.replacement_fingerprint = fingerprint_of(file);
    return false;
  }
  found.id = os::id_of(*status);
  found.modified_ns = os::to_ns(status->st_mtim);
  if (wants_identity)
    found.identity = {static_cast<std::uint64_t>(status->st_size), found.modified_ns, fingerprint_of(file)};
  return true;
}

os::AddressRange find_eh_frame(const os::File& file, const os::ElfImage& image) noexcept {
  const auto header = os::peek<Elf64_Ehdr>(image.extent().low);
  const auto read_section = [&](unsigned index, Elf64_Shdr& section) {
    return file.read_at(header.e_shoff + index * sizeof section, &section, sizeof section);
  };
  Elf64_Shdr names{};
  if (!is_file_of(file, image) || !read_section(header.e_shstrndx, names)) return {};

  Elf64_Shdr section{};
  for (unsigned index = 1; index < header.e_shnum && read_section(index, section); ++index) {
    constexpr char wanted[] = ".eh_frame";
    char name[sizeof wanted];
    if (!file.read_at(names.sh_offset + section.sh_name, name, sizeof name) ||
        std::memcmp(name, wanted, sizeof name) != 0) {
      continue;
    }
    const std::uintptr_t start = image.bias + section.sh_addr;
    if (image.segment_around(start, PF_R).contains(start, section.sh_size)) return {start, start + section.sh_size};
  }
  return {};
}

}  // namespace

/// A descriptor's name may stand for another of the host's files by now, and means nothing to any other process.
bool is_fixed_name(std::string_view name) noexcept {
  return name.starts_with('/') && !name.starts_with("/proc/") && !name.starts_with("/dev/fd/");
}

void find_mapped_path(const os::ElfImage& image, base::Path& path) noexcept {
  const std::uintptr_t address = image.extent().low;
  read_first_mapping_link(image, path);
  if (path.view().empty()) {
    os::for_each_mapping("/proc/self/maps", [&](const os::Mapping& mapping) {
      if (!mapping.range.contains(address)) return mapping.range.high <= address;
      // The list does not tell a newline from its escape, but the link does.
      if (mapping.place.find('\\') != std::string_view::npos) read_mapping_link(mapping.range, path);
      if (path.view().empty()) path << mapping.place;
      return false;
    });
  }
  if (path.view().ends_with(os::deleted_suffix) &&
      (!sandbox::can(sandbox::Need::inspecting_files) || !is_regular(path.c_str())))
    path.remove_suffix(os::deleted_suffix.size());
}

void find_path(ModuleTable& table, const Module& module, base::Path& path) noexcept {
  path.clear();
  if (module.kind == Module::Kind::vdso) {
    path << "[vdso]";
    return;
  }
  const bool is_main = module.kind == Module::Kind::main_program;
  const std::string_view name = is_main ? path_given_to_exec() : table.name_at(module.extent.low);
  // A relative name was meant for the folder that was current then. The program may have been run through a link, a
  // script or the loader.
  if (is_main || !is_fixed_name(name)) {
    find_mapped_path(module.code.elf, path);
    if (!path.view().empty()) return;
  }
  char folder[4096] = {};
  if (!name.starts_with('/') && os::syscall(SYS_getcwd, folder, sizeof folder) > 0) path << folder << "/";
  path << name;
}

void find_file(ModuleTable& table, const Module& module, std::uint64_t known_loaded_unix_ns, bool wants_identity,
               ModuleFile& file) noexcept {
  const auto leads_to_it = [&](const char* path) {
    return try_path(path, module, known_loaded_unix_ns, wants_identity, file);
  };
  find_path(table, module, file.path);
  file.is_gone = module.kind != Module::Kind::vdso && !leads_to_it(file.path.c_str());
  if (!file.is_gone) return;

  // It may have been moved, or a link to it switched.
  base::Path mapped;
  find_mapped_path(module.code.elf, mapped);
  file.is_gone = mapped.view().empty() || mapped.view() == file.path.view() || !leads_to_it(mapped.c_str());
  if (!file.is_gone || !wants_identity) return;
  if (module.kind == Module::Kind::main_program && leads_to_it(own_executable)) return file.real_path.clear();
  file.identity.loaded_fingerprint = loaded_fingerprint_of(module.code.elf);
}

os::AddressRange find_main_eh_frame(const os::ElfImage& image) noexcept {
  const os::AddressRange section = find_eh_frame(os::File(own_executable), image);
  return section.empty() ? find_eh_frame(os::File(path_given_to_exec()), image) : section;
}

}  // namespace profrt::modules
