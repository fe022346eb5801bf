#pragma once

#include <string>

#include "symbolize/elf/elf_file.h"

namespace profrt::symbolize {

/// Whether the file is linked with musl, statically or not, or is musl itself.
[[nodiscard]] bool uses_musl(const ElfFile& file);

/// Whether the file is musl's `libc.so`, which is also its loader.
[[nodiscard]] bool is_musl(const ElfFile& file);

/// The file's CPU and C library, such as `aarch64-linux-gnu`. Empty for a CPU that profrt does not run on.
[[nodiscard]] std::string target_of(const ElfFile& file);

/// The path of the program's dynamic loader; empty if it has none.
[[nodiscard]] std::string_view loader_of(const ElfFile& file);

}  // namespace profrt::symbolize
