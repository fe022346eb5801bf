#pragma once

// All in the header, since the launchers use it and do not link the symbolizer.

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>

namespace profrt::symbolize {

/// Who built a binary, which decides what its user can do about it.
enum class Provenance : std::uint8_t {
  user,
  distribution,  ///< It may have a debug package.
  prebuilt,      ///< It came with Lean, Rust, a conda environment or a Python wheel, and has none.
};

/// Whether `folder` is one of a toolchain's own, or holds installed Python packages.
[[nodiscard]] inline bool holds_prebuilt_code(const std::filesystem::path& folder) {
  const std::filesystem::path name = folder.filename();
  if (name == "site-packages" || name == "dist-packages") return true;
  if (name != "bin" && name != "lib" && name != "libexec") return false;
  // Users install their own programs there, beside any toolchain.
  const std::filesystem::path prefix = folder.parent_path();
  if (prefix == "/usr/local" || prefix.filename() == ".local") return false;
  constexpr std::array marks = {"lib/lean/libleanshared.so", "lib/rustlib", "conda-meta"};
  return std::ranges::any_of(marks, [&](const char* mark) {
    std::error_code unreadable;
    return exists(prefix / mark, unreadable);
  });
}

/// Judged by where the file really lies.
[[nodiscard]] inline Provenance provenance_of(const std::filesystem::path& binary) {
  constexpr std::array system_folders = {"/usr/bin/", "/usr/sbin/", "/usr/lib",    "/bin/",      "/sbin/",
                                         "/lib/",     "/lib64/",    "/nix/store/", "/gnu/store/"};
  std::error_code unreadable;
  const std::filesystem::path path = weakly_canonical(binary, unreadable);
  if (std::ranges::any_of(system_folders, [&](const char* folder) { return path.native().starts_with(folder); }))
    return Provenance::distribution;
  for (auto folder = path.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (holds_prebuilt_code(folder)) return Provenance::prebuilt;
  }
  return Provenance::user;
}

}  // namespace profrt::symbolize
