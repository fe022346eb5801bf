#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "symbolize/elf/elf_file.h"

namespace profrt::symbolize {

enum class Artifact : std::uint8_t { executable, debug_info };

/// Asks the servers in DEBUGINFOD_URLS, through elfutils' client and its cache. Does nothing if that is not set.
[[nodiscard]] std::optional<ElfFile> fetch_from_debuginfod(Artifact artifact, std::string_view build_id,
                                                           std::vector<std::string>& warnings);

}  // namespace profrt::symbolize
