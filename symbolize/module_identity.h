#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace profrt::symbolize {

/// A function that the runtime found in a module's memory.
struct LoadedFunction {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::uint8_t info = 0;  ///< An ELF symbol's binding and type.
  std::string name;       ///< Empty if it is not exported.

  friend bool operator==(const LoadedFunction&, const LoadedFunction&) = default;
};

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

  /// Only for a module with no build id whose file was gone when it was first sampled. See format::loaded_fingerprint.
  std::uint64_t loaded_fingerprint = 0;
  /// The fingerprint of the file that had taken its place, if any. That may differ in its symbols alone.
  std::uint64_t replacement_fingerprint = 0;

  // The rest helps to name the module. It can differ between two runs of one binary.

  std::string real_path;                  ///< With links followed, if that is not `path`.
  std::vector<std::string> copies;        ///< Where the recording may have kept the file.
  bool was_gone = false;                  ///< The file was not at `path` when the module was first sampled.
  std::vector<LoadedFunction> functions;  ///< Kept if the file was gone, or about to be unloaded, during the run.

  friend bool operator==(const ModuleIdentity&, const ModuleIdentity&) = default;
};

}  // namespace profrt::symbolize
