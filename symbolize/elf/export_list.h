#pragma once

#include <optional>

#include "symbolize/elf/elf_file.h"
#include "symbolize/module_identity.h"

namespace profrt::symbolize {

/// Stands in for a binary that is gone: an ELF file with nothing but the functions that the profile lists for it.
/// No value if it lists none.
[[nodiscard]] std::optional<ElfFile> make_export_list(const ModuleIdentity& module);

[[nodiscard]] bool is_export_list(const ElfFile& file);

}  // namespace profrt::symbolize
