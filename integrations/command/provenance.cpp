#include "integrations/command/provenance.h"

#include <algorithm>
#include <array>

namespace profrt::command {
namespace {

namespace fs = std::filesystem;

bool is_distributions(const std::string& path) {
  constexpr std::array folders = {"/usr/bin/", "/usr/sbin/", "/usr/lib",    "/bin/",      "/sbin/",
                                  "/lib/",     "/lib64/",    "/nix/store/", "/gnu/store/"};
  return std::ranges::any_of(folders, [&](const char* folder) { return path.starts_with(folder); });
}

/// Whether `folder` is one of a toolchain's own, or holds installed Python packages.
bool holds_prebuilt_code(const fs::path& folder) {
  const fs::path name = folder.filename();
  if (name == "site-packages" || name == "dist-packages") return true;
  if (name != "bin" && name != "lib" && name != "libexec") return false;
  // Users install their own programs there, beside any toolchain.
  const fs::path prefix = folder.parent_path();
  if (prefix == "/usr/local" || prefix.filename() == ".local") return false;
  constexpr std::array marks = {"lib/lean/libleanshared.so", "lib/rustlib", "conda-meta"};
  return std::ranges::any_of(marks, [&](const char* mark) {
    std::error_code unreadable;
    return exists(prefix / mark, unreadable);
  });
}

}  // namespace

Provenance provenance_of(const fs::path& binary) {
  std::error_code unreadable;
  const fs::path path = weakly_canonical(binary, unreadable);
  if (is_distributions(path.string())) return Provenance::distribution;
  for (fs::path folder = path.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (holds_prebuilt_code(folder)) return Provenance::prebuilt;
  }
  return Provenance::user;
}

}  // namespace profrt::command
