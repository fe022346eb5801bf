#pragma once

// A module's file on disk. All of it is signal-safe, and needs the module to be loaded.

#include <cstdint>

#include "runtime/base/text.h"
#include "runtime/modules/module_table.h"
#include "runtime/os/file.h"

namespace profrt::modules {

/// Makes `path` the module's absolute path, as far as that can be found out.
void find_path(ModuleTable& table, const Module& module, base::Path& path) noexcept;

/// The path of the file that is mapped as `image`, as it is now or was last. Empty without /proc.
void find_mapped_path(const os::ElfImage& image, base::Path& path) noexcept;

/// Whether the loader's name for a library means the same file whatever folders and descriptors the host has open.
[[nodiscard]] bool is_fixed_name(std::string_view name) noexcept;

/// What a module with no build id is recognized by; see symbolize::ModuleIdentity.
struct FileIdentity {
  std::uint64_t size = 0;
  std::uint64_t modified_ns = 0;
  std::uint64_t fingerprint = 0;
  std::uint64_t loaded_fingerprint = 0;
  std::uint64_t replacement_fingerprint = 0;
};

struct ModuleFile {
  base::Path path;
  base::Path real_path;  ///< With links followed. Empty if it is not known.
  bool is_gone = false;  ///< Neither path leads to the file that was loaded.
  os::FileId id;         ///< Unless it is gone, like the next.
  std::uint64_t modified_ns = 0;
  FileIdentity identity;
};

/// Finds the file that was loaded, which need not be what the loader's name for it leads to now. The module must have
/// been loaded by `known_loaded_unix_ns` if it cannot be unloaded. The identity is left empty unless it is wanted.
void find_file(ModuleTable& table, const Module& module, std::uint64_t known_loaded_unix_ns, bool wants_identity,
               ModuleFile& file) noexcept;

/// Where the main program's .eh_frame is in memory, which only its section table says if it has no .eh_frame_hdr.
[[nodiscard]] os::AddressRange find_main_eh_frame(const os::ElfImage& image) noexcept;

}  // namespace profrt::modules
