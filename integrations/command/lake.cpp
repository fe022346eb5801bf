#include "integrations/command/commands.h"
#include "integrations/command/lake_rebuild.h"
#include "integrations/command/lake_target.h"
#include "integrations/command/preload_obstacle.h"
#include "integrations/launch/failure.h"
#include "integrations/launch/preload.h"

namespace profrt::command {
namespace {

namespace fs = std::filesystem;

fs::path with_preset(const LakeTarget& target, presets::Preset preset, const launch::Installation& installation) {
  using presets::Step;
  if (preset == presets::Preset::minimal) return target.executable();
  if (const std::optional<Recipe> recipe = target.recipe()) {
    const auto flags = [&](Step step) {
      return presets::code_flags(presets::Family::lean, preset, step, installation);
    };
    const char* const folder = preset == presets::Preset::exact  ? "profrt-exact"
                               : preset == presets::Preset::perf ? "profrt-perf"
                                                                 : "profrt";
    Rebuild how{folder, flags(Step::compile), flags(Step::link), installation.require("lib/libprofrt_impl.a"),
                target.environment()};
    // So that the executable can also be run by hand, with PROFRT=1.
    if (!launch::contains(recipe->link_arguments, "-lprofrt")) {
      launch::append(how.link_flags, presets::runtime_flags(installation, false));
    }
    if (auto rebuilt = rebuild(*recipe, how)) return *rebuilt;
  }
  launch::note(
      "could not repeat Lake's build with the preset's flags, so this profiles the ordinary build. To apply the "
      "preset, put the output of `profrt flags --lang lean` in the lakefile.");
  return target.executable();
}

}  // namespace

int lake_exe(const LakeOptions& options) {
  const auto installation = launch::Installation::of_this_command();
  launch::Command command{{}, launch::preload_variables(installation, options.run)};

  const LakeTarget target(options.executable);
  command.words = {with_preset(target, options.preset, installation).string()};
  launch::append(command.words, options.arguments);
  const launch::ProfiledRun profiled(options.run);
  command.variables.merge(profiled.variables());
  command.variables.insert(target.environment().begin(), target.environment().end());

  const launch::ExitStatus status = launch::run(command);

  const auto profiles = profiled.profiles();
  if (profiles.empty()) {
    launch::note("there is no profile: " + why_no_profile(command.words.front()));
  } else {
    profiled.conclude(installation, profiles, options.no_report);
  }
  return status.propagate();
}

}  // namespace profrt::command
