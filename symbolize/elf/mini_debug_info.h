#pragma once

#include <optional>

#include "symbolize/elf/elf_file.h"

namespace profrt::symbolize {

/// The ELF file of local symbols that Fedora and others keep, xz-compressed, in `.gnu_debugdata`.
[[nodiscard]] std::optional<ElfFile> read_mini_debug_info(const ElfFile& file);

}  // namespace profrt::symbolize
