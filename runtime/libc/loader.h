#pragma once

// What the dynamic loader has loaded. dlsym may allocate, resets dlerror, and is not in every libc itself, so symbols
// are read from the objects' own tables.
//
// Protocol: a *permanent* object came with the program and cannot be unloaded, so it is read with no lock. libc is one.
// Any other object may be unloaded by another thread at any moment. It is read only under the loader's lock, or, in a
// signal handler, because an address in it is on the stack.

#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/os/elf_image.h"

namespace profrt::libc {

struct LoadedObject {
  os::ElfImage image;
  const char* name = "";  ///< The loader's name for a library, which may be relative.
};

// Signal-safe:

/// getauxval, without its change to errno.
[[nodiscard]] std::uintptr_t auxiliary_value(unsigned long type) noexcept;
[[nodiscard]] os::ElfImage main_image() noexcept;
[[nodiscard]] std::optional<os::ElfImage> vdso_image() noexcept;
/// The program or library that holds this copy of the runtime.
[[nodiscard]] os::ElfImage own_image() noexcept;
[[nodiscard]] bool is_in_main_program() noexcept;

/// May say no of one that is.
[[nodiscard]] bool is_permanent(const os::ElfImage& image) noexcept;
/// The first definition among the permanent objects, or null.
[[nodiscard]] void* find_permanent_symbol(std::string_view name) noexcept;
/// As dlsym(RTLD_NEXT). If no later object has the symbol, as in a library loaded by dlopen, the last earlier one's.
/// It takes the loader's lock, and is not signal-safe, only for a symbol that libc does not define.
[[nodiscard]] void* find_next_symbol(std::string_view name) noexcept;

/// Finds libraries by address, with no lock. Zeroed memory is a valid one.
class LibraryFinder {
 public:
  /// `may_be_junk` says that the address need not belong to a live frame, so its library may be half unloaded.
  [[nodiscard]] std::optional<LoadedObject> find(std::uintptr_t address, bool may_be_junk) noexcept;

 private:
  std::atomic<bool> has_looked_for_shortcut_{false};
  std::atomic<void*> shortcut_{nullptr};  ///< The loader's own function for this, if it has one.
};

// Not signal-safe:

/// As dlsym(RTLD_DEFAULT), but it also searches libraries that were loaded with RTLD_LOCAL.
[[nodiscard]] void* find_symbol(std::string_view name) noexcept;

void visit_objects(void (*visit)(const LoadedObject& object, void* context), void* context) noexcept;

/// Calls `visit(object)` for the program, then for its libraries in search order; in a static program, for nothing.
/// None is unloaded meanwhile, so `visit` must not load or unload one. It makes no system call unless another thread is
/// in the loader just then, or the runtime was loaded by dlmopen.
template <typename Visit>
void for_each_object(Visit visit) noexcept {
  visit_objects([](const LoadedObject& object, void* context) { (*static_cast<Visit*>(context))(object); }, &visit);
}

/// What an object's note of ours of that type points at, or 0. The note holds the distance.
[[nodiscard]] inline std::uintptr_t noted_address(const os::ElfImage& image, std::uint32_t type) noexcept {
  const os::Bytes note = image.find_note("profrt", type);
  const auto place = reinterpret_cast<std::uintptr_t>(note.data());
  return note.size() == sizeof(std::int32_t) ? place + os::peek<std::int32_t>(place) : 0;
}

/// As for_each_object, with `visit(address)` for each object that has such a note.
template <typename Visit>
void for_each_noted(std::uint32_t type, Visit visit) noexcept {
  for_each_object([&](const LoadedObject& object) {
    if (const std::uintptr_t address = noted_address(object.image, type)) visit(address);
  });
}

/// Loads a library for good, with its symbols hidden from the host. Nothing if it is absent, or the program is static.
/// Leaves errno and dlerror alone.
[[nodiscard]] std::optional<os::ElfImage> open_library(const char* name) noexcept;
/// Keeps the library that holds this copy of the runtime from ever being unloaded.
void pin_own_library() noexcept;
/// The address of the dynamic section of the library that a handle from dlopen stands for; 0 if it is junk.
[[nodiscard]] std::uintptr_t dynamic_section_of(void* handle) noexcept;

}  // namespace profrt::libc
