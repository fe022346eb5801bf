#pragma once

#include <cstdint>
#include <string>

namespace profrt::symbolize {

/// An executable or shared library as the profiled process saw it. The file at `path` may have changed since.
struct ModuleIdentity {
  std::string path;      ///< Absolute, or "[vdso]".
  std::string build_id;  ///< Raw bytes; empty if the module has none.

  /// Only for a module with no build id, and 0 if the runtime could not read the file that was loaded.
  std::uint64_t file_size = 0;
  std::uint64_t modified_ns = 0;
  std::uint64_t fingerprint = 0;  ///< See format::fingerprint.

  std::string image;  ///< The whole ELF file of a module that is not on disk: the vDSO.
  bool is_main_program = false;

  friend bool operator==(const ModuleIdentity&, const ModuleIdentity&) = default;
};

}  // namespace profrt::symbolize
