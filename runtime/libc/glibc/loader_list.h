#pragma once

// glibc's list of loaded objects, as it shows them to debuggers. All of it is signal-safe.

#include <link.h>

#include <optional>

#include "runtime/os/elf_image.h"

namespace profrt::libc {

/// Null in a static program, like the next two.
[[nodiscard]] const r_debug* loader_state() noexcept;
/// The program. Its libraries follow in search order.
[[nodiscard]] const link_map* first_object() noexcept;
/// The list up to here never changes.
[[nodiscard]] const link_map* last_permanent_object() noexcept;

/// Nothing for a prelinked library, whose header is not at its bias.
[[nodiscard]] std::optional<os::ElfImage> image_of(const link_map& object) noexcept;
[[nodiscard]] void* find_symbol_in(const link_map& object, std::string_view name) noexcept;

/// struct dl_find_object, which headers before 2.35 lack.
struct FoundObject {
  std::uint64_t flags;
  std::uintptr_t map_start;
  std::uintptr_t map_end;
  const link_map* object;
  void* eh_frame;
  std::uint64_t reserved[7];
};
using FindObject = int(std::uintptr_t address, FoundObject* found);
constexpr std::string_view find_object_name = "_dl_find_object";

}  // namespace profrt::libc
