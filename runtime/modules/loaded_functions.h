#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "runtime/os/elf_image.h"

namespace profrt::modules {

/// The functions that a module's memory tells of: the exported ones, and then each one that has unwind data, with no
/// name. The tables may hold anything. Signal-safe while the module stays loaded.
class LoadedFunctions {
 public:
  struct Function {
    std::uint64_t address = 0;  ///< In the ELF file.
    std::uint64_t size = 0;
    std::uint8_t info = 0;  ///< An ELF symbol's binding and type.
    std::string_view name;
  };

  explicit LoadedFunctions(const os::CodeImage& code) noexcept;

  [[nodiscard]] std::size_t count() const noexcept { return symbols_.size() + index_.size(); }
  /// Nothing if that entry is not a function of this module.
  [[nodiscard]] std::optional<Function> at(std::size_t index) const noexcept;

 private:
  const os::CodeImage& code_;
  std::span<const Elf64_Sym> symbols_;
  std::string_view names_;
  std::span<const os::CodeImage::IndexEntry> index_;
};

}  // namespace profrt::modules
