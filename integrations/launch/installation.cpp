#include "integrations/launch/installation.h"

#include "integrations/launch/failure.h"

namespace profrt::launch {

std::filesystem::path this_command() { return std::filesystem::read_symlink("/proc/self/exe"); }

Installation Installation::of_this_command() { return {this_command().parent_path().parent_path()}; }

std::filesystem::path Installation::require(const std::filesystem::path& relative) const {
  std::filesystem::path path = prefix / relative;
  if (!exists(path)) {
    throw Failure(fmt::format(
        "{} is missing. This command works from an installed tree: install it again, and move or link to it whole.",
        path.string()));
  }
  return path;
}

}  // namespace profrt::launch
