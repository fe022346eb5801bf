#include "integrations/command/commands.h"
#include "integrations/command/preload_obstacle.h"
#include "integrations/launch/failure.h"
#include "integrations/launch/preload.h"

namespace profrt::command {

int record(const RecordOptions& options) {
  const auto installation = launch::Installation::of_this_command();
  const auto runtime = installation.for_target(target_to_preload(options.command.front()));
  if (options.stands_by) {
    // It may be asked for a heap profile.
    launch::Command command{options.command, launch::preload_variables(runtime, {launch::Modes("heap"), ""})};
    command.variables["PROFRT"] = "standby";
    launch::exec(command);
  }
  launch::Command command{options.command, launch::preload_variables(runtime, options.run)};
  const launch::ProfiledRun profiled(options.run);
  command.variables.merge(profiled.variables());

  const launch::ExitStatus status = launch::run(command);

  const auto profiles = profiled.profiles();
  if (profiles.empty()) {
    launch::note("there is no profile: " + why_no_profile(options.command.front()));
  } else {
    launch::ProfiledRun::keep_names(installation, profiles);
    if (!profiled.announce_if_it_goes_on()) profiled.announce(profiles);
  }
  return status.propagate();
}

}  // namespace profrt::command
