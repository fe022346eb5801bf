#pragma once

#include <elf.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "runtime/os/memory.h"

namespace profrt::os {

using Bytes = std::span<const std::uint8_t>;

/// An ELF file as the loader mapped it. Signal-safe for as long as it stays mapped.
struct ElfImage {
  std::uintptr_t bias = 0;  ///< Address in memory minus address in the file.
  std::span<const Elf64_Phdr> segments;

  /// The image whose first page, known to be readable, is at `address`.
  [[nodiscard]] static std::optional<ElfImage> at(std::uintptr_t address) noexcept;

  [[nodiscard]] AddressRange range_of(const Elf64_Phdr& segment) const noexcept {
    return {bias + segment.p_vaddr, bias + segment.p_vaddr + segment.p_memsz};
  }

  [[nodiscard]] const Elf64_Phdr* find_segment(std::uint32_t type) const noexcept;
  /// From the first loaded page to the end of the last segment.
  [[nodiscard]] AddressRange extent() const noexcept;
  /// The loaded segment that holds `address` and has all of `flags`; empty if there is none.
  [[nodiscard]] AddressRange segment_around(std::uintptr_t address, std::uint32_t flags) const noexcept;
  /// The content of the first note of that owner and type; empty if there is none.
  [[nodiscard]] Bytes find_note(std::string_view owner, std::uint32_t type) const noexcept;
  [[nodiscard]] Bytes build_id() const noexcept { return find_note("GNU", NT_GNU_BUILD_ID); }
};

/// An image together with its unwind tables: all that the unwinder knows of a module.
struct CodeImage {
  ElfImage elf;
  /// Pairs of (function, FDE), sorted, as offsets from `index_base`: the table of .eh_frame_hdr.
  struct IndexEntry {
    std::int32_t function;
    std::int32_t fde;
  };
  std::span<const IndexEntry> index;
  std::uintptr_t index_base = 0;
  AddressRange frames;  ///< Readable, and holds all of .eh_frame.

  std::uint16_t id = 0;    ///< Never 0, and never given to other code.
  bool permanent = false;  ///< It cannot be unloaded.
};

}  // namespace profrt::os
