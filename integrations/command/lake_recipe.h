#pragma once

// How Lake made an executable, as far as its log says.

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "integrations/launch/words.h"

namespace profrt::command {

/// How a module's generated C was compiled.
struct CompileStep {
  std::string compiler;
  std::filesystem::path object;
  std::filesystem::path source;
  launch::Words flags;
};

struct Recipe {
  std::filesystem::path executable;
  std::string linker;
  launch::Words link_arguments;
  std::map<std::string, CompileStep> modules;  ///< By the link argument that each one made.

  /// Lake's outputs that have no command in the log, or one whose files are not here: those that it took from a cache,
  /// or built before the project was moved. The recipe is whole only if there are none.
  std::set<std::filesystem::path> unexplained;
};

struct LakeFolders {
  std::vector<std::filesystem::path> builds;  ///< One for each package.
  std::vector<std::filesystem::path> caches;  ///< From these Lake links copies of objects, under other names.
};

[[nodiscard]] Recipe find_recipe(const std::filesystem::path& executable, const std::vector<launch::Words>& commands,
                                 const LakeFolders& folders);

}  // namespace profrt::command
