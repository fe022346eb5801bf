#include <algorithm>

#include "integrations/cargo/cargo_line.h"
#include "integrations/cargo/rustc_wrapper.h"
#include "integrations/launch/options.h"

namespace profrt::cargo {
namespace {

using launch::Words;

struct Options {
  launch::RunOptions run;
  presets::Preset preset = presets::Preset::recommended;
  bool no_report = false;
};

void show(const launch::ProfiledRun& profiled, const std::vector<std::filesystem::path>& profiles, bool is_bench,
          const Options& options, const launch::Installation& installation) {
  Words report_options = is_bench ? Words{"--bench"} : Words{};
  if (!options.no_report && !launch::ProfiledRun::report(installation, profiles, report_options) && is_bench) {
    launch::note("reporting on the whole run instead, set-up and harness included.");
    report_options.clear();
    launch::ProfiledRun::report(installation, profiles);
  }
  profiled.announce(profiles, report_options);
}

int profile(const std::string& subcommand, const Words& arguments, const Options& options) {
  const auto installation = launch::Installation::of_this_command();
  const std::string cargo = launch::variable("CARGO");
  launch::Command command{{cargo.empty() ? "cargo" : cargo},
                          wrapper_variables(installation, options.preset, options.run.is_heap())};
  launch::append(command.words, cargo_arguments(subcommand, arguments));
  // Cargo, rustc and build scripts see these too, but only what the wrapper linked has a runtime to read them.
  const launch::ProfiledRun profiled(options.run);
  command.variables.merge(profiled.variables());

  const launch::Ending ending = launch::run(command);

  if (const auto profiles = profiled.profiles(); !profiles.empty()) {
    show(profiled, profiles, subcommand == "bench", options, installation);
  } else if (ending.succeeded()) {
    launch::note("there is no profile: cargo ran no executable that it had built. Doctests are not profiled.");
  }
  return ending.imitate();
}

void add_subcommand(CLI::App& app, Options& options, const char* name, const char* summary, const char* details) {
  CLI::App& sub = *app.add_subcommand(name, summary);
  sub.allow_extras();
  launch::add_run_options(sub, options.run);
  launch::add_preset_option(sub, options.preset);
  sub.add_flag("--no-report", options.no_report, "Record only");
  sub.footer(fmt::format("Every other option goes to `cargo {}`, and the words after -- go to the program.\n{}", name,
                         details));
}

int run(Words line) {
  if (called_as_wrapper(line)) return wrap_rustc(line);
  // Cargo passes a subcommand its own name first.
  if (!line.empty() && line.front() == "profrt") line.erase(line.begin());
  const auto dashes = std::ranges::find(line, "--");

  CLI::App app("Build, profile and report on a Cargo project, with no edit to Cargo.toml", "cargo-profrt");
  app.set_version_flag("--version", "cargo-profrt " PROFRT_VERSION, "Print the version and exit");
  app.require_subcommand(0, 1);
  Options options;
  add_subcommand(app, options, "run", "Profile a binary or an example",
                 R"(The build is like the release profile's, unless --profile names another.

Examples:
  cargo profrt run -- input.txt
  cargo profrt run -p server --mode wall)");
  add_subcommand(app, options, "bench", "Profile benchmarks, and report on their measured iterations",
                 R"(The build is like the bench profile's, unless --profile names another.

Examples:
  cargo profrt bench parse
  cargo profrt bench --bench sort -- --profile-time 5)");
  add_subcommand(app, options, "test", "Profile tests",
                 R"(The build is like the test profile's, unless --release or --profile names another.

Examples:
  cargo profrt test --release slow_test)");
  app.footer(R"(It builds in target/profrt, and exits as cargo does.

Examples:
  cargo profrt run -- input.txt
  cargo profrt bench
  cargo profrt test --release)");

  if (!launch::parse(app, {line.begin(), dashes})) return 0;
  if (app.get_subcommands().empty()) {
    std::fputs(app.help().c_str(), stderr);
    return launch::usage_status;
  }
  const CLI::App& chosen = *app.get_subcommands().front();
  Words arguments = chosen.remaining();
  arguments.insert(arguments.end(), dashes, line.end());
  return profile(chosen.get_name(), arguments, options);
}

}  // namespace
}  // namespace profrt::cargo

int main(int argc, char** argv) {
  return profrt::launch::exit_status_of([&] { return profrt::cargo::run({argv + 1, argv + argc}); });
}
