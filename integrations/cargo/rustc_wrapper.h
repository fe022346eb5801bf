#pragma once

// Flags reach rustc through RUSTC_WRAPPER, with this program as the wrapper. RUSTFLAGS would replace the flags in the
// user's Cargo configuration, and would link the runtime into build scripts and procedural macros.

#include <cstdint>
#include <filesystem>

#include "integrations/launch/process.h"
#include "integrations/presets/presets.h"

namespace profrt::cargo {

/// What makes cargo call this program in place of rustc. `inner` is the user's own wrapper, or empty.
[[nodiscard]] launch::Variables wrapper_variables(const launch::Installation& installation, presets::Preset preset,
                                                  bool heap, std::string inner);

/// Whether cargo has called this program so. `line` has its arguments, which then start with the path of rustc.
[[nodiscard]] bool called_as_wrapper(const launch::Words& line);

/// Runs rustc, through the user's own wrapper if there is one, and returns its exit status.
int wrap_rustc(const launch::Words& line);

struct RustcCall {
  enum class Product : std::uint8_t {
    build_time_code,  ///< A build script, a procedural macro, or cargo's question about the compiler.
    library,
    executable,
  };
  Product product = Product::build_time_code;
  std::filesystem::path dependency_file;
  std::string target = {};  ///< Empty unless cargo builds for a named one, whichever of its settings said so.
};

[[nodiscard]] RustcCall understand_rustc_call(const launch::Words& line);

}  // namespace profrt::cargo
