#include "runtime/os/elf_image.h"

#include <algorithm>
#include <cstring>

namespace profrt::os {

std::optional<ElfImage> ElfImage::at(std::uintptr_t address) noexcept {
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(address);
  if (peek<std::uint32_t>(address) != peek<std::uint32_t>(reinterpret_cast<std::uintptr_t>(ELFMAG)) ||
      header.e_phentsize != sizeof(Elf64_Phdr)) {
    return std::nullopt;
  }
  const std::size_t size = header.e_phnum * sizeof(Elf64_Phdr);
  const bool in_first_page = header.e_phoff + size <= page_size();
  if (!in_first_page && !is_readable(address + header.e_phoff, size)) return std::nullopt;

  ElfImage image{0, {reinterpret_cast<const Elf64_Phdr*>(address + header.e_phoff), header.e_phnum}};
  const Elf64_Phdr* first = image.find_segment(PT_LOAD);
  if (first == nullptr) return std::nullopt;
  image.bias = address - round_down(first->p_vaddr, page_size());
  return image;
}

const Elf64_Phdr* ElfImage::find_segment(std::uint32_t type) const noexcept {
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type == type) return &segment;
  }
  return nullptr;
}

AddressRange ElfImage::extent() const noexcept {
  AddressRange all{UINTPTR_MAX, 0};
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type != PT_LOAD) continue;
    all.low = std::min(all.low, round_down(range_of(segment).low, page_size()));
    all.high = std::max(all.high, range_of(segment).high);
  }
  return all;
}

AddressRange ElfImage::segment_around(std::uintptr_t address, std::uint32_t flags) const noexcept {
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & flags) == flags && range_of(segment).contains(address)) {
      return range_of(segment);
    }
  }
  return {};
}

Bytes ElfImage::find_note(std::string_view owner, std::uint32_t type) const noexcept {
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type != PT_NOTE) continue;
    const AddressRange notes = range_of(segment);
    if (!segment_around(notes.low, PF_R).contains(notes.low, segment.p_memsz)) continue;
    // Whatever the segment says: mold puts notes of both alignments in one, and those aligned to 8 have no padding.
    constexpr std::uintptr_t alignment = 4;

    for (std::uintptr_t at = notes.low; notes.contains(at, sizeof(Elf64_Nhdr));) {
      const auto note = peek<Elf64_Nhdr>(at);
      const std::uintptr_t name = at + sizeof note;
      const std::uintptr_t content = round_up(name + note.n_namesz, alignment);
      if (content + note.n_descsz > notes.high) break;
      if (note.n_type == type && note.n_namesz == owner.size() + 1 &&
          owner == std::string_view(reinterpret_cast<const char*>(name), owner.size())) {
        return {reinterpret_cast<const std::uint8_t*>(content), note.n_descsz};
      }
      at = round_up(content + note.n_descsz, alignment);
    }
  }
  return {};
}

}  // namespace profrt::os
