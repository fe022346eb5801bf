#pragma once

#include <filesystem>

#include "symbolize/elf/elf_file.h"
#include "symbolize/folders.h"

namespace profrt::symbolize {

/// The folders that hold the `.ilean` files of a Lean binary: its package's, its dependencies' and its toolchain's.
/// A `lean` that is merely on PATH may be another version, whose lines would be wrong, so it does not count.
[[nodiscard]] Paths find_lean_library_roots(const ElfFile& binary, const std::filesystem::path& loaded_from,
                                            const Sysroot& sysroot);

/// Those of the Lake package in `folder`, and of the packages that it requires.
[[nodiscard]] Paths lake_library_roots(const std::filesystem::path& folder);

/// Whether the modules under `root` are the user's own: not a toolchain's, nor those of a package that Lake fetched.
[[nodiscard]] bool is_users_library_root(const std::filesystem::path& root);

/// The source of `module`, such as `Init/Core.lean`, whose `.ilean` file is under `root`. Absolute if it is found.
[[nodiscard]] std::filesystem::path find_lean_source(const std::filesystem::path& root,
                                                     const std::filesystem::path& module);

/// Likewise its generated C, such as `Main.c`. Empty if there is none.
[[nodiscard]] std::filesystem::path find_generated_c(const std::filesystem::path& root,
                                                     const std::filesystem::path& module);

}  // namespace profrt::symbolize
