#include "runtime/engines/heap/hooks/allocator.h"

#include <cstring>

#include "runtime/libc/loader.h"
#include "runtime/os/dynamic_section.h"
#include "runtime/os/file.h"

namespace profrt::heap {
namespace {

/// Empty if the table is not whole inside the file.
template <typename T>
std::span<const T> table_in(os::Bytes file, std::uint64_t offset, std::uint64_t size) noexcept {
  if (offset > file.size() || size > file.size() - offset || offset % alignof(T) != 0) return {};
  return {reinterpret_cast<const T*>(file.data() + offset), size / sizeof(T)};
}

/// Calls `visit(name, value)` for each function in the file's .symtab, if it is the file that `image` was loaded from.
template <typename Visit>
void for_each_function(os::Bytes file, const os::ElfImage& image, Visit visit) noexcept {
  const auto header = table_in<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr));
  if (header.empty()) return;
  const auto segments = table_in<Elf64_Phdr>(file, header[0].e_phoff, image.segments.size_bytes());
  if (segments.empty() || std::memcmp(segments.data(), image.segments.data(), segments.size_bytes()) != 0) return;
  const auto sections = table_in<Elf64_Shdr>(file, header[0].e_shoff, header[0].e_shnum * sizeof(Elf64_Shdr));
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type != SHT_SYMTAB || section.sh_link >= sections.size()) continue;
    const auto names = table_in<char>(file, sections[section.sh_link].sh_offset, sections[section.sh_link].sh_size);
    if (names.empty() || names.back() != '\0') continue;
    for (const Elf64_Sym& symbol : table_in<Elf64_Sym>(file, section.sh_offset, section.sh_size)) {
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF && symbol.st_name < names.size())
        visit(&names[symbol.st_name], symbol.st_value);
    }
  }
}

}  // namespace

void Allocator::add(const AllocatorFunction& function, std::uintptr_t address) noexcept {
  if (image_.segment_around(address, PF_X).empty() || is_hook(address)) return;
  families_ |= 1U << static_cast<int>(function.family);
  if (function.signature.kind == Kind::visit_heap) visit_heap_ = address;
  if (!function.signature.is_hooked()) return;
  allocates_ |= function.family != Family::layer && function.signature.only_allocates();
  frees_ |= function.family == Family::frees_inline;
  frees_ |= function.family != Family::layer && function.signature.kind == Kind::free;
  if (count_ < definitions_.size() && std::ranges::count(definitions(), address, &Definition::address) == 0)
    definitions_[count_++] = {&function, address, 0};
}

void Allocator::add_linked() noexcept {
  std::array<std::uintptr_t, most_allocator_functions> addresses{};
  list_linked_addresses(addresses);
  // In a program that is not position-independent, the address of a library's function can be that of a PLT entry.
  for (const Elf64_Sym& symbol : os::DynamicSection(image_).symbols()) {
    if (symbol.st_shndx == SHN_UNDEF && symbol.st_value != 0)
      std::ranges::replace(addresses, image_.bias + symbol.st_value, 0);
  }
  for (std::size_t index = 0; index < allocator_functions().size(); ++index)
    add(allocator_functions()[index], addresses[index]);
}

void Allocator::add_from_program_file() noexcept {
  const os::File file("/proc/self/exe");
  const std::size_t size = os::status_of(file.descriptor()).value_or((struct stat){}).st_size;
  void* const pages = os::map_or_null(size, PROT_READ, MAP_PRIVATE, file.descriptor());
  if (pages == nullptr) return;
  for_each_function({static_cast<const std::uint8_t*>(pages), size}, image_,
                    [&](const char* name, std::uint64_t value) {
                      if (const AllocatorFunction* const function = find_allocator_function(name))
                        add(*function, image_.bias + value);
                    });
  os::syscall(SYS_munmap, pages, size);
}

void Allocator::find_in(const os::ElfImage& image, bool is_main_program) noexcept {
  *this = {};
  image_ = image;
  const os::DynamicSection exports(image);
  for (const AllocatorFunction& function : allocator_functions())
    add(function, reinterpret_cast<std::uintptr_t>(exports.find_symbol(function.symbol)));
  if (image.bias == libc::own_image().bias) {
    add_linked();
  } else if (is_main_program) {
    add_from_program_file();
  }
}

}  // namespace profrt::heap
