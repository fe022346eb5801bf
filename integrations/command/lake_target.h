#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "integrations/command/lake_recipe.h"
#include "integrations/launch/process.h"

namespace profrt::command {

/// What `lake env` gives a program in the current folder. Throws Failure, with Lake's status, if that fails.
[[nodiscard]] launch::Variables lake_environment();

/// An executable of the Lake workspace in the current folder. All that it knows comes from Lake's command line: `env`,
/// `build`, `query` and `--verbose`.
class LakeTarget {
 public:
  /// Builds it as `lake exe` would, with the progress on stderr. Throws Failure, with Lake's status, if that fails.
  explicit LakeTarget(const std::string& name);

  [[nodiscard]] const std::filesystem::path& executable() const { return executable_; }

  /// What `lake exe` gives a program.
  [[nodiscard]] const launch::Variables& environment() const { return environment_; }

  /// Has Lake redo the steps whose commands it cannot show, which leaves its build up to date. Nothing if even that
  /// does not show them.
  [[nodiscard]] std::optional<Recipe> recipe() const;

 private:
  [[nodiscard]] std::vector<launch::Words> commands_with(const launch::Variables& variables) const;
  [[nodiscard]] LakeFolders folders(const std::filesystem::path& spare_cache) const;

  std::string target_;
  launch::Variables environment_;
  std::filesystem::path executable_;
  std::vector<launch::Words> commands_;
};

}  // namespace profrt::command
