#pragma once

#include <string>
#include <vector>

#include "symbolize/elf/elf_file.h"
#include "symbolize/folders.h"

namespace profrt::symbolize {

struct Dependencies {
  std::vector<ElfFile> found;  ///< Breadth first, as the loader takes them.
  std::vector<std::string> missing;
};

/// Follows `DT_NEEDED` by the rules of the file's loader, glibc's or musl's, without running anything.
[[nodiscard]] Dependencies find_dependencies(const ElfFile& file, const Sysroot& sysroot);

/// The folders of `DT_RPATH` or `DT_RUNPATH`, with `$ORIGIN` filled in, as local paths.
[[nodiscard]] Paths library_folders(const ElfFile& file, std::int64_t tag, const Sysroot& sysroot);

}  // namespace profrt::symbolize
