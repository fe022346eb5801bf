#include <algorithm>
#include <array>

#include "integrations/command/commands.h"
#include "integrations/command/preload_obstacle.h"
#include "integrations/launch/bench_output.h"
#include "integrations/launch/failure.h"
#include "integrations/launch/preload.h"

namespace profrt::command {
namespace {

namespace fs = std::filesystem;

/// Its output goes to stderr, so that stdout has the report alone.
void run_once(const launch::Installation& installation, const launch::RunOptions& options, const launch::Words& words,
              bool is_bench) {
  const launch::Installation runtime = installation.for_target(target_to_preload(words.front()));
  launch::Command command{words, launch::preload_variables(runtime, options)};
  const launch::ProfiledRun profiled(options);
  command.variables.merge(profiled.variables());
  launch::BenchOutput printed;
  const launch::ExitStatus status =
      is_bench ? printed.run(command, STDERR_FILENO) : launch::run_with_output(command, STDERR_FILENO);
  if (!status.succeeded()) {
    // Its own status could be taken for a regression.
    const int code = status.propagate();
    throw launch::Failure(fmt::format("`{}` exited with {}, so nothing is compared. Make it succeed first.",
                                      launch::shell_line(words), code));
  }
  const std::vector<fs::path> profiles = profiled.profiles();
  if (profiles.empty()) throw launch::Failure("there is no profile: " + why_no_profile(words.front()));
  // The next run replaces the times that the harness measured.
  if (is_bench) {
    launch::ProfiledRun::keep_names(
        installation, profiles,
        printed.has_times() ? launch::Words{"--bench-output", printed.path()} : launch::Words());
  }
}

}  // namespace

int compare(const CompareOptions& options) {
  const auto installation = launch::Installation::of_this_command();
  const fs::path folder = launch::ProfiledRun::make_subfolder(options.run, "compare");
  const std::array<launch::RunOptions, 2> sides{
      {{options.run.modes, folder / "base"}, {options.run.modes, folder / "new"}}};
  const bool is_bench = std::ranges::count(options.report_options, "--bench") > 0;
  for (unsigned turn = 0; turn < options.runs; ++turn) {
    // Whichever goes second finds the caches warmer, so they swap.
    for (const unsigned side : {turn % 2, 1 - turn % 2})
      run_once(installation, sides.at(side), side == 0 ? options.base : options.changed, is_bench);
  }
  launch::Words words{"profrt-report", "--diff", sides[0].folder, sides[1].folder};
  launch::append(words, options.report_options);
  launch::note("to see the comparison again, run: " + launch::shell_line(words));
  words.front() = installation.require("bin/profrt-report");
  return launch::run({words}).propagate();
}

}  // namespace profrt::command
