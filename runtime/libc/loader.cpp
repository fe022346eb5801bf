// The part of loader.h that is the same for every libc.

#include "runtime/libc/loader.h"

#include <sys/auxv.h>

#include <cerrno>

extern "C" [[gnu::visibility("hidden")]] const Elf64_Ehdr __ehdr_start;

namespace profrt::libc {

std::uintptr_t auxiliary_value(unsigned long type) noexcept {
  const int saved = errno;
  const std::uintptr_t value = getauxval(type);
  errno = saved;
  return value;
}

os::ElfImage own_image() noexcept {
  return os::ElfImage::at(reinterpret_cast<std::uintptr_t>(&__ehdr_start)).value_or(os::ElfImage{});
}

os::ElfImage main_image() noexcept {
  const std::uintptr_t headers = auxiliary_value(AT_PHDR);
  os::ElfImage image{0, {reinterpret_cast<const Elf64_Phdr*>(headers), auxiliary_value(AT_PHNUM)}};
  const Elf64_Phdr* own_place = image.find_segment(PT_PHDR);
  // Only a static program lacks this segment, and then the runtime is part of it.
  if (own_place == nullptr) return own_image();
  image.bias = headers - own_place->p_vaddr;
  return image;
}

std::optional<os::ElfImage> vdso_image() noexcept {
  const std::uintptr_t address = auxiliary_value(AT_SYSINFO_EHDR);
  return address != 0 ? os::ElfImage::at(address) : std::nullopt;
}

bool is_in_main_program() noexcept {
  return main_image().extent().contains(reinterpret_cast<std::uintptr_t>(&__ehdr_start));
}

}  // namespace profrt::libc
