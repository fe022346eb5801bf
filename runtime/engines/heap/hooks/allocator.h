#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "runtime/engines/heap/hooks/hooks.h"
#include "runtime/os/elf_image.h"

#pragma GCC visibility push(hidden)
namespace profrt::heap {

/// The allocator functions that one module defines, and that have no hook yet.
class Allocator {
 public:
  struct Definition {
    const AllocatorFunction* function;
    std::uintptr_t address;
    std::uintptr_t hook;  ///< For whoever installs it.
  };

  /// Looks in the module's exports, in the linker's bindings if the hooks are part of it, and else in the symbol table
  /// of the main program's file.
  void find_in(const os::ElfImage& image, bool is_main_program) noexcept;

  [[nodiscard]] const os::ElfImage& image() const noexcept { return image_; }
  [[nodiscard]] std::span<Definition> definitions() noexcept { return {definitions_.data(), count_}; }
  [[nodiscard]] Target target_of(const Definition& definition, std::uintptr_t function) const noexcept {
    const Signature signature = definition.function->signature;
    return {signature, 1, function, signature.kind == Kind::destroy_heap ? visit_heap_ : 0};
  }

  [[nodiscard]] bool has(Family family) const noexcept { return (families_ >> static_cast<int>(family) & 1) != 0; }
  /// Whether it has more than layers over another allocator.
  [[nodiscard]] bool exists() const noexcept { return count_ != 0 && families_ >> 1 != 0; }
  [[nodiscard]] bool allocates_and_frees() const noexcept { return allocates_ && frees_; }

 private:
  void add(const AllocatorFunction& function, std::uintptr_t address) noexcept;
  void add_linked() noexcept;
  void add_from_program_file() noexcept;

  os::ElfImage image_;
  std::array<Definition, most_allocator_functions> definitions_{};
  std::size_t count_ = 0;
  std::uintptr_t visit_heap_ = 0;
  unsigned families_ = 0;
  bool allocates_ = false;
  bool frees_ = false;
};

}  // namespace profrt::heap
#pragma GCC visibility pop
