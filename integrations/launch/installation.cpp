#include "integrations/launch/installation.h"

#include "integrations/launch/failure.h"
#include "integrations/launch/target.h"

namespace profrt::launch {

std::filesystem::path this_command() { return std::filesystem::read_symlink("/proc/self/exe"); }

Installation Installation::of_this_command() { return {this_command().parent_path().parent_path()}; }

Installation Installation::for_target(std::string_view triple) const {
  const std::string target = target_named(triple);
  if (target == own_target()) return {prefix};
  Installation other{prefix, target};
  if (!target.empty() && exists(other.lib() / "libprofrt_impl.a")) return other;

  if (target == "aarch64-linux-gnu" || target == "x86_64-linux-musl") {
    throw Failure(fmt::format(
        "this installation has no runtime for {0}, which would be in {1}. To build it, install {2} (on Debian and "
        "Ubuntu), configure profrt with -DPROFRT_TARGETS={0}, and install it again.",
        target, other.lib().string(), target.ends_with("musl") ? "musl-tools" : "g++-aarch64-linux-gnu"));
  }
  if (target == "x86_64-linux-gnu") {
    throw Failure(fmt::format(
        "this installation has no runtime for {}. Build profrt on such a machine, and copy its lib folder to {}.",
        target, other.lib().string()));
  }
  throw Failure(
      fmt::format("profrt has no runtime for the target '{}'. It runs on x86_64-linux-gnu, aarch64-linux-gnu and "
                  "x86_64-linux-musl.",
                  triple));
}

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
