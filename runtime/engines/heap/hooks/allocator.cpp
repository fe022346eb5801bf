#include "runtime/engines/heap/hooks/allocator.h"

#include "runtime/libc/loader.h"
#include "runtime/os/dynamic_section.h"
#include "runtime/os/symbol_file.h"

namespace profrt::heap {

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
  const os::ProgramSymbols symbols(image_);
  for (const Elf64_Sym& symbol : symbols.all()) {
    if (const AllocatorFunction* const function = find_allocator_function(symbols.function_name(symbol)))
      add(*function, image_.bias + symbol.st_value);
  }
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
