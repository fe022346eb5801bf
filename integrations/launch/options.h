#pragma once

// Command-line conventions that profrt and cargo-profrt share.

#include <CLI/CLI.hpp>
#include <optional>
#include <string>

#include "integrations/launch/failure.h"
#include "integrations/launch/profiled_run.h"
#include "integrations/presets/presets.h"

namespace profrt::launch {

/// An option that takes one of a few words.
template <typename Store>
CLI::Option* add_choice(CLI::App& app, const std::string& name, const Words& choices, Store store,
                        const std::string& help) {
  return app.add_option_function<std::string>(name, store, help)
      ->check(CLI::IsMember(choices))
      ->option_text("{" + join(choices, ",") + "}");
}

inline void add_preset_option(CLI::App& app, presets::Preset& preset) {
  add_choice(
      app, "--preset", {"minimal", "recommended", "perf", "exact"},
      [&preset](const std::string& name) { preset = presets::by_name.at(name); },
      "The flags to build with; recommended by default.\n"
      "minimal: the runtime alone.\n"
      "recommended: also debug info, unwind tables and a build id.\n"
      "perf: also frame pointers, for other profilers.\n"
      "exact: also no tail calls or function merging.");
}

inline void add_run_options(CLI::App& app, RunOptions& options) {
  const std::string choices = "{" + join(Modes::known(), ",") + "}";
  const auto store = [&options](const std::string& list) { options.modes = Modes(list); };
  const auto problem_with = [](const std::string& list) -> std::string {
    try {
      static_cast<void>(Modes(list));
      return {};
    } catch (const std::invalid_argument& problem) {
      return problem.what();
    }
  };
  app.add_option_function<std::string>("--mode", store,
                                       "What to sample: CPU time (the default), elapsed time or allocations.\n"
                                       "Several are recorded at once, as in cpu,heap.")
      ->check(CLI::Validator(problem_with, choices))
      ->option_text(choices);
  app.add_option("-o,--out", options.folder, "The folder for the profiles; by default $PROFRT_OUT, else profrt-out")
      ->type_name("DIR");
}

/// False if it printed the help or the version, and nothing is left to do. Throws Failure for wrong usage.
inline bool parse(CLI::App& app, Words arguments) {
  try {
    std::ranges::reverse(arguments);
    app.parse(arguments);
    return true;
  } catch (const CLI::Success& request) {
    app.exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    throw Failure(fmt::format("{}. See {} --help.", error.what(), app.get_name()), usage_status);
  }
}

}  // namespace profrt::launch
