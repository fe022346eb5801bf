#include "integrations/command/commands.h"
#include "integrations/command/lake_rebuild.h"
#include "integrations/command/preload_obstacle.h"
#include "integrations/launch/failure.h"
#include "integrations/launch/preload.h"

namespace profrt::command {
namespace {

namespace fs = std::filesystem;
using launch::Failure;

/// The environment that `lake exe` gives a program.
launch::Variables lake_environment() {
  const launch::Captured listing = launch::capture({{"lake", "env", "env", "-0"}});
  if (!listing.ending.succeeded()) throw Failure("`lake env` failed; its message is above.");
  launch::Variables variables;
  for (const std::string& entry : launch::split(listing.output, std::string_view("\0", 1))) {
    const std::size_t equals = entry.find('=');
    if (equals != std::string::npos) variables[entry.substr(0, equals)] = entry.substr(equals + 1);
  }
  return variables;
}

/// Lake reads a bare name as a package or a library first; the facet asks for the executable.
launch::Words lake_command(const char* verb, const std::string& executable) {
  return {"lake", verb, executable.ends_with(":exe") ? executable : executable + ":exe"};
}

fs::path with_preset(const fs::path& executable, const LakeOptions& options, const launch::Installation& installation,
                     const launch::Variables& environment) {
  using presets::Step;
  if (options.preset == presets::Preset::minimal) return executable;
  const auto flags = [&](Step step) {
    return presets::code_flags(presets::Family::lean, options.preset, step, installation);
  };
  const char* folder = options.preset == presets::Preset::exact ? "profrt-exact" : "profrt";
  if (auto rebuilt = rebuild(executable, {folder, flags(Step::compile), flags(Step::link), environment})) {
    return *rebuilt;
  }
  launch::note(
      "could not repeat Lake's build with the preset's flags, so this profiles the ordinary build. To apply the "
      "preset, put the output of `profrt flags --lang lean` in the lakefile.");
  return executable;
}

}  // namespace

int lake_exe(const LakeOptions& options) {
  const auto installation = launch::Installation::of_this_command();
  launch::Command command{{}, launch::preload_variables(installation, options.run)};

  // `query` builds the target, with its progress on stderr, and prints where it is.
  const launch::Captured built = launch::capture({lake_command("query", options.executable)});
  if (!built.ending.succeeded()) return built.ending.imitate();
  const launch::Words lines = launch::split(built.output, "\n");
  if (lines.empty() || !fs::is_regular_file(lines.back())) {
    throw Failure(fmt::format("Lake built no executable for {}. Name a lean_exe of the lakefile.", options.executable));
  }

  launch::Variables environment = lake_environment();
  command.words = {with_preset(lines.back(), options, installation, environment).string()};
  launch::append(command.words, options.arguments);
  const launch::ProfiledRun profiled(options.run);
  command.variables.merge(profiled.variables());
  command.variables.merge(environment);

  const launch::Ending ending = launch::run(command);

  const auto profiles = profiled.profiles();
  if (profiles.empty()) {
    launch::note("there is no profile: " + why_no_profile(command.words.front()));
  } else {
    if (!options.no_report) launch::ProfiledRun::report(installation, profiles);
    profiled.announce(profiles);
  }
  return ending.imitate();
}

}  // namespace profrt::command
