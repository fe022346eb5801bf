#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "symbolize/elf/elf_file.h"
#include "symbolize/folders.h"
#include "symbolize/language.h"

namespace profrt::symbolize {

struct DwarfFrame {
  std::string linkage_name;
  std::string qualified_name;  ///< With its scopes, if the linkage name is absent or only an assembler label.
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t function_line = 0;
  Language language = Language::c_or_unknown;
};

struct DwarfSources {
  const ElfFile& file;
  const ElfFile* supplement = nullptr;  ///< See Locator::find_supplement.
  std::filesystem::path package;        ///< The `.dwp` file, if there is one.
  Paths dwo_folders;                    ///< Tried for a `.dwo` file that is not where it was compiled.
};

struct DwarfResult {
  /// For each address, the real function and then what was inlined into it; empty if DWARF does not cover it.
  std::vector<std::vector<DwarfFrame>> frames;
  std::vector<std::string> missing_dwo_files;
  std::string first_error;
};

/// LLVM can crash or spin on damaged DWARF, so call this only under `run_isolated`. It opens no file but `.dwo` and
/// `.dwp` files.
[[nodiscard]] DwarfResult read_dwarf(const DwarfSources& sources, std::span<const std::uint64_t> addresses);

}  // namespace profrt::symbolize
