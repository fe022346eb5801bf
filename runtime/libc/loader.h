#pragma once

// What the dynamic loader has loaded, read from its own lists. dlsym and dl_iterate_phdr would do, but they take the
// loader's lock, may allocate, reset dlerror, and before glibc 2.34 dlsym is not in libc.

#include <link.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/os/elf_image.h"

namespace profrt::libc {

/// getauxval, without its change to errno. Signal-safe, like the next three.
[[nodiscard]] std::uintptr_t auxiliary_value(unsigned long type) noexcept;
[[nodiscard]] os::ElfImage main_image() noexcept;
[[nodiscard]] std::optional<os::ElfImage> vdso_image() noexcept;
/// The program, then its libraries in search order. Null in a static program.
[[nodiscard]] const link_map* first_object() noexcept;

/// Nothing for a prelinked library, whose header is not at its bias.
[[nodiscard]] std::optional<os::ElfImage> image_of(const link_map& object) noexcept;
/// The object that holds this copy of the runtime. Null in a static program.
[[nodiscard]] const link_map* own_object() noexcept;
/// Whether `object` was loaded with the program, and so can never be unloaded. May say no for one that was.
[[nodiscard]] bool is_initial_object(const link_map* object) noexcept;

/// The default version of a symbol, or null. Signal-safe, like the next two.
[[nodiscard]] void* find_symbol_in(const os::ElfImage& image, std::string_view name) noexcept;
[[nodiscard]] void* find_symbol_in(const link_map& object, std::string_view name) noexcept;
/// Searches the objects up to the loader itself, which include libc and cannot be unloaded meanwhile.
[[nodiscard]] void* find_initial_symbol(std::string_view name) noexcept;

/// As dlsym(RTLD_DEFAULT). No library may be unloaded during this search or the next, as holds in a constructor.
[[nodiscard]] void* find_symbol(std::string_view name) noexcept;
/// As dlsym(RTLD_NEXT). If no later object has the symbol, as in a library loaded by dlopen, the last earlier one's.
[[nodiscard]] void* find_next_symbol(std::string_view name) noexcept;

/// Calls `visit(address)` for each loaded object with a note of ours of that type, which holds the distance to
/// `address`.
template <typename Visit>
void for_each_noted(std::uint32_t type, Visit visit) noexcept {
  for (const link_map* object = first_object(); object != nullptr; object = object->l_next) {
    const std::optional<os::ElfImage> image = image_of(*object);
    const os::Bytes note = image ? image->find_note("profrt", type) : os::Bytes();
    const auto place = reinterpret_cast<std::uintptr_t>(note.data());
    if (note.size() == sizeof(std::int32_t)) visit(place + os::peek<std::int32_t>(place));
  }
}

}  // namespace profrt::libc
