#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "integrations/command/commands.h"

namespace profrt::command {

int flags(const FlagsOptions& options) {
  using presets::Step;
  auto installation = launch::Installation::of_this_command();
  if (options.target) installation = installation.for_target(*options.target);
  static_cast<void>(installation.require(installation.lib() / "libprofrt.a"));

  launch::Words words;
  if (!options.link_only) {
    if (options.family == presets::Family::c) words.push_back("-I" + installation.include().string());
    launch::append(words, presets::code_flags(options.family, options.preset, Step::compile, installation));
  }
  if (!options.compile_only) {
    launch::append(words, presets::code_flags(options.family, options.preset, Step::link, installation));
    launch::append(words, presets::runtime_flags(installation, options.heap));
  }
  fmt::print("{}\n", options.json ? nlohmann::json(words).dump() : launch::shell_line(words));
  return 0;
}

}  // namespace profrt::command
