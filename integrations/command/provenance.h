#pragma once

#include <cstdint>
#include <filesystem>

namespace profrt::command {

/// Who built a binary, which decides what its user can do about it.
enum class Provenance : std::uint8_t {
  user,
  distribution,  ///< It may have a debug package.
  prebuilt,      ///< It came with Lean, Rust, a conda environment or a Python wheel, and has none.
};

/// Judged by where the file really lies.
[[nodiscard]] Provenance provenance_of(const std::filesystem::path& binary);

}  // namespace profrt::command
