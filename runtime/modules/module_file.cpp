#include "runtime/modules/module_file.h"

#include <sys/auxv.h>

#include <cstring>

#include "runtime/format/fingerprint.h"
#include "runtime/sys/file.h"
#include "runtime/sys/loader.h"
#include "runtime/sys/proc.h"
#include "runtime/sys/time.h"

namespace profrt::modules {
namespace {

constexpr const char* own_executable = "/proc/self/exe";

const char* path_given_to_exec() noexcept {
  const auto* path = reinterpret_cast<const char*>(sys::auxiliary_value(AT_EXECFN));
  return path != nullptr ? path : "";
}

/// Whether the file starts with the headers that the image has in memory.
bool is_file_of(const sys::File& file, const sys::ElfImage& image) noexcept {
  char on_disk[sizeof(Elf64_Ehdr) + 8 * sizeof(Elf64_Phdr)];
  return file.read_at(0, on_disk, sizeof on_disk) &&
         std::memcmp(on_disk, reinterpret_cast<const void*>(image.extent().low), sizeof on_disk) == 0;
}

FileIdentity identify(const sys::File& file, const sys::ElfImage& image) noexcept {
  const auto status = sys::status_of(file.descriptor());
  if (!status || !is_file_of(file, image)) return {};
  const auto size = static_cast<std::uint64_t>(status->st_size);
  const auto read = [&](std::uint64_t offset, void* buffer, std::size_t count) {
    return file.read_at(offset, buffer, count);
  };
  const std::uint64_t fingerprint = format::fingerprint(size, read);
  return fingerprint != 0 ? FileIdentity{size, sys::to_ns(status->st_mtim), fingerprint} : FileIdentity{};
}

sys::AddressRange find_eh_frame(const sys::File& file, const sys::ElfImage& image) noexcept {
  const auto header = sys::peek<Elf64_Ehdr>(image.extent().low);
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

void find_path(ModuleTable& table, const Module& module, sys::Path& path) noexcept {
  path.clear();
  if (module.kind == Module::Kind::vdso) {
    path << "[vdso]";
    return;
  }
  const bool is_main = module.kind == Module::Kind::main_program;
  const std::string_view name = is_main ? path_given_to_exec() : table.name_at(module.extent.low);
  // A relative name was meant for the folder that was current then. The program may have been run through a link, a
  // script or the loader.
  if (is_main || !name.starts_with('/')) {
    sys::for_each_mapped_file("/proc/self/maps", [&](sys::AddressRange range, std::string_view mapped) {
      if (range.contains(module.extent.low)) path << mapped;
      return range.high <= module.extent.low;
    });
    if (!path.view().empty()) return;
  }
  char folder[2048] = {};
  if (!name.starts_with('/') && arch::syscall(SYS_getcwd, folder, sizeof folder) > 0) path << folder << "/";
  path << name;
}

FileIdentity identify_file(const Module& module, const char* path) noexcept {
  if (module.kind == Module::Kind::main_program) {
    const FileIdentity identity = identify(sys::File(own_executable), module.code.elf);
    if (identity.fingerprint != 0) return identity;
  }
  return identify(sys::File(path), module.code.elf);
}

sys::AddressRange find_main_eh_frame(const sys::ElfImage& image) noexcept {
  const sys::AddressRange section = find_eh_frame(sys::File(own_executable), image);
  return section.empty() ? find_eh_frame(sys::File(path_given_to_exec()), image) : section;
}

}  // namespace profrt::modules
