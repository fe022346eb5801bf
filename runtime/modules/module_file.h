#pragma once

// A module's file on disk. All of it is signal-safe, and needs the module to be loaded.

#include <cstdint>

#include "runtime/modules/module_table.h"
#include "runtime/sys/text.h"

namespace profrt::modules {

/// Makes `path` the module's absolute path, as far as that can be found out.
void find_path(ModuleTable& table, const Module& module, sys::Path& path) noexcept;

struct FileIdentity {
  std::uint64_t size = 0;
  std::uint64_t modified_ns = 0;
  std::uint64_t fingerprint = 0;
};

/// All zeros if the file cannot be read, or is no longer the one that was loaded.
[[nodiscard]] FileIdentity identify_file(const Module& module, const char* path) noexcept;

/// Where the main program's .eh_frame is in memory, which only its section table says if it has no .eh_frame_hdr.
[[nodiscard]] sys::AddressRange find_main_eh_frame(const sys::ElfImage& image) noexcept;

}  // namespace profrt::modules
