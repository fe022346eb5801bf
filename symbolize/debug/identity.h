#pragma once

#include <cstdint>
#include <string>

#include "symbolize/elf/elf_file.h"
#include "symbolize/module_identity.h"

namespace profrt::symbolize {

enum class Match : std::uint8_t {
  different,
  same,
  /// No build id, and the file was gone during the run: all that was loaded agrees, but symbols are not loaded.
  same_code,
  /// No build id, and too large to have been hashed whole: the sampled blocks agree, and no time confirms it.
  /// That is a copy, or a rebuild whose changes fell between the samples.
  unproven,
};

/// Whether `file` is the one that the profiled process had loaded, or its debug file.
[[nodiscard]] Match compare(const ModuleIdentity& module, const ElfFile& file);

/// Ends a sentence about a file that is not the `same`.
[[nodiscard]] std::string describe_difference(const ModuleIdentity& module, const ElfFile& file);

}  // namespace profrt::symbolize
