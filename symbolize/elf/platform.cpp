#include "symbolize/elf/platform.h"

#include "symbolize/elf/bytes.h"

namespace profrt::symbolize {
namespace {

using namespace std::string_view_literals;

constexpr auto npos = std::string_view::npos;

/// Stripped, it shows only in that glibc's start-up code leaves a note, and musl's names a device.
bool holds_musl(const ElfFile& program) {
  if (const std::string_view names = program.full_symbols().names; !names.empty())
    return names.find("__init_libc\0"sv) != npos || names.find("__libc_start_init\0"sv) != npos;
  const bool is_go = program.section(".gopclntab") != nullptr;
  return !is_go && !program.note("GNU", NT_GNU_ABI_TAG) &&
         program.section_bytes(".rodata").find("/dev/null\0"sv) != npos;
}

}  // namespace

std::string_view loader_of(const ElfFile& file) {
  const Elf64_Phdr* const segment = file.segment(PT_INTERP);
  return segment == nullptr ? "" : string_at(slice(file.file().bytes, segment->p_offset, segment->p_filesz), 0);
}

bool is_musl(const ElfFile& file) {
  return !file.dynamic_value(DT_NEEDED) && file.dynamic_symbols().names.find("__dls3\0"sv) != npos;
}

bool uses_musl(const ElfFile& file) {
  if (const std::string_view loader = loader_of(file); !loader.empty()) return loader.find("ld-musl-") != npos;
  const std::vector<std::string_view> needed = file.dynamic_strings(DT_NEEDED);
  if (needed.empty()) return is_musl(file) || (!file.dynamic_value(DT_SONAME) && holds_musl(file));
  return std::ranges::any_of(needed,
                             [](std::string_view name) { return name == "libc.so" || name.starts_with("libc.musl-"); });
}

std::string target_of(const ElfFile& file) {
  const std::uint16_t machine = file.header().e_machine;
  if (machine != EM_X86_64 && machine != EM_AARCH64) return {};
  return fmt::format("{}-linux-{}", machine == EM_X86_64 ? "x86_64" : "aarch64", uses_musl(file) ? "musl" : "gnu");
}

}  // namespace profrt::symbolize
