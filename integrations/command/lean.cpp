#include "integrations/command/commands.h"
#include "integrations/command/lake_target.h"
#include "integrations/command/preload_obstacle.h"
#include "integrations/launch/failure.h"
#include "integrations/launch/preload.h"

namespace profrt::command {

int lean(const LeanOptions& options) {
  const auto installation = launch::Installation::of_this_command();
  if (!launch::find_program("lake"))
    throw launch::Failure("lake is not on PATH. Install Lean, or add its bin folder to PATH.", 127);
  // Lake itself is not to be profiled.
  launch::Command command{{"lean"}, launch::preload_variables(installation, options.run, "libprofrt-lean-checker.so")};
  const launch::ProfiledRun profiled(options.run);
  command.variables.merge(profiled.variables());
  // Lean's stacks are hundreds of frames deep, and a proof that is worth a look takes many samples anyway.
  if (launch::variable("PROFRT_HZ").empty()) command.variables["PROFRT_HZ"] = "250";
  command.variables.merge(lake_environment());
  for (const std::string& setting : options.settings) command.words.push_back("-D" + setting);
  launch::append(command.words, options.arguments);

  const launch::ExitStatus status = launch::run(command);

  if (const auto profiles = profiled.profiles(); profiles.empty()) {
    launch::note("there is no profile: " + why_no_profile(command.words.front()));
  } else {
    profiled.conclude(installation, profiles, options.no_report);
  }
  return status.propagate();
}

}  // namespace profrt::command
