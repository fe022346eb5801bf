#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace profrt::launch {

/// An installed tree, which may have been moved since it was installed.
struct Installation {
  std::filesystem::path prefix;
  std::string other_target = {};  ///< Whose runtime `lib` holds, unless that is this machine's. See target.h.

  /// The tree that the running command lies in, through any symbolic link to it.
  [[nodiscard]] static Installation of_this_command();

  /// The same tree, with the runtime for `triple`. Throws Failure, which says how to get one, if it has none.
  [[nodiscard]] Installation for_target(std::string_view triple) const;

  [[nodiscard]] std::filesystem::path lib() const {
    return other_target.empty() ? prefix / "lib" : prefix / "lib" / other_target;
  }
  [[nodiscard]] std::filesystem::path include() const { return (other_target.empty() ? prefix : lib()) / "include"; }
  [[nodiscard]] std::filesystem::path data() const { return prefix / "share/profrt"; }

  /// The whole path of a file of the tree. Throws Failure if it is missing.
  [[nodiscard]] std::filesystem::path require(const std::filesystem::path& relative) const;
};

[[nodiscard]] std::filesystem::path this_command();

}  // namespace profrt::launch
