#pragma once

#include <cstdint>
#include <filesystem>

namespace profrt::attach {

/// Whether the process finds the same folder under this absolute path as we do.
[[nodiscard]] bool sees_folder(std::uint32_t pid, const std::filesystem::path& folder);

/// A folder in the /tmp of a process that cannot write where its profiles are wanted, as one of another user or in a
/// container. When it is destroyed, they move there.
class StagingFolder {
 public:
  /// Throws launch::Failure.
  StagingFolder(std::uint32_t pid, std::filesystem::path destination);
  StagingFolder(const StagingFolder&) = delete;
  StagingFolder& operator=(const StagingFolder&) = delete;
  ~StagingFolder();

  /// As the process sees it.
  [[nodiscard]] std::filesystem::path path() const { return "/tmp" / name_; }

 private:
  [[nodiscard]] bool move_out(const std::filesystem::path& name) const;

  std::filesystem::path destination_;
  std::filesystem::path name_;
  // The process may end, or put a link in the folder's place.
  int parent_ = -1;
  int folder_ = -1;
};

}  // namespace profrt::attach
