#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "symbolize/mapped_file.h"

namespace profrt::symbolize {

/// The folder under which another machine's or a container's files lie. A *recorded* path is one as that machine sees
/// it, and a *local* path is one as this machine does. With no folder the two are the same.
class Sysroot {
 public:
  Sysroot() = default;
  explicit Sysroot(const std::filesystem::path& folder);

  [[nodiscard]] bool empty() const { return folder_.empty(); }
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  /// The local path for a recorded one, with its links not yet followed. A relative path stays as it is.
  [[nodiscard]] std::filesystem::path local(const std::filesystem::path& recorded) const;

  /// The reverse. No value for a path that is not under the folder.
  [[nodiscard]] std::optional<std::filesystem::path> recorded(const std::filesystem::path& local) const;

  /// A path under the folder with its links followed as the other machine would: neither an absolute link nor `..`
  /// leads outside. Empty if they form a loop. Any other path stays as it is.
  [[nodiscard]] std::filesystem::path confine(const std::filesystem::path& local) const;

  /// With the links of any path followed.
  [[nodiscard]] std::filesystem::path real_path(const std::filesystem::path& local) const;

  /// The confined local path if something is there. Otherwise `recorded` itself, since a cross compiler's output and
  /// sources, and a folder that a container shares, are on this machine under the same name.
  [[nodiscard]] std::filesystem::path find(const std::filesystem::path& recorded) const;

  /// Like `find`, but a file of the system's is never this machine's, which may be another version.
  [[nodiscard]] std::filesystem::path find_source(const std::filesystem::path& recorded) const;

  /// Like `map_file` on the confined path. The result keeps the name `local`.
  [[nodiscard]] std::optional<MappedFile> map(const std::filesystem::path& local, std::string* cause = nullptr) const;

 private:
  std::filesystem::path folder_;  ///< Absolute. Its own links stay, since /proc/PID/root reads as "/".
};

}  // namespace profrt::symbolize
