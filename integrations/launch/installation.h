#pragma once

#include <filesystem>

namespace profrt::launch {

/// An installed tree, which may have been moved since it was installed.
struct Installation {
  std::filesystem::path prefix;

  /// The tree that the running command lies in, through any symbolic link to it.
  [[nodiscard]] static Installation of_this_command();

  [[nodiscard]] std::filesystem::path lib() const { return prefix / "lib"; }
  [[nodiscard]] std::filesystem::path include() const { return prefix / "include"; }
  [[nodiscard]] std::filesystem::path data() const { return prefix / "share/profrt"; }

  /// The whole path of a file of the tree. Throws Failure if it is missing.
  [[nodiscard]] std::filesystem::path require(const std::filesystem::path& relative) const;
};

[[nodiscard]] std::filesystem::path this_command();

}  // namespace profrt::launch
