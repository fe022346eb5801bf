#include "integrations/cargo/command_line.h"

#include <utility>

#include "integrations/cargo/cargo_line.h"
#include "integrations/cargo/configuration.h"
#include "integrations/cargo/rustc_wrapper.h"
#include "integrations/launch/bench_output.h"
#include "integrations/launch/options.h"

namespace profrt::cargo {
namespace {

using launch::BenchOutput;
using launch::Words;

struct Options {
  launch::RunOptions run;
  presets::Preset preset = presets::Preset::recommended;
  bool no_report = false;
};

void show(const launch::ProfiledRun& profiled, const std::vector<std::filesystem::path>& profiles, bool is_bench,
          const BenchOutput& printed, const Options& options, const launch::Installation& installation) {
  const bool is_kept = printed.has_times() &&
                       launch::ProfiledRun::keep_names(installation, profiles, {"--bench-output", printed.path()});
  if (options.no_report && !is_kept) launch::ProfiledRun::keep_names(installation, profiles);
  Words report_options = is_bench ? Words{"--bench"} : Words{};
  if (!options.no_report && !launch::ProfiledRun::report(installation, profiles, report_options) && is_bench) {
    launch::note("reporting on the whole run instead, set-up and harness included.");
    report_options.clear();
    launch::ProfiledRun::report(installation, profiles);
  }
  profiled.suggest_comparing(profiles, report_options);
  profiled.announce(profiles, report_options);
}

const char* why_no_profile(const std::string& subcommand) {
  if (subcommand == "run") {
    return "the runtime did not start in the program, or could not write its file. Any message above says why. If "
           "Cargo has a `runner`, it must run the program on this machine and keep the PROFRT variables.";
  }
  return "cargo ran no executable that it had built. Doctests are not profiled.";
}

int profile(const CargoLine& line, const Options& options) {
  const auto installation = launch::Installation::of_this_command();
  launch::Command command{{cargo_program()},
                          wrapper_variables(installation, options.preset, options.run.modes.has_heap(),
                                            configured_wrapper(line.configuration))};
  launch::append(command.words, cargo_arguments(line, options.preset != presets::Preset::minimal));
  // Cargo, rustc and build scripts see these too, but only what the wrapper linked has a runtime to read them.
  const launch::ProfiledRun profiled(options.run);
  command.variables.merge(profiled.variables());

  const bool is_bench = line.subcommand == "bench";
  BenchOutput printed;
  const launch::ExitStatus status = is_bench ? printed.run(command, STDOUT_FILENO) : launch::run(command);

  if (const auto profiles = profiled.profiles(); !profiles.empty()) {
    show(profiled, profiles, is_bench, printed, options, installation);
  } else if (status.succeeded()) {
    launch::note(fmt::format("there is no profile: {}", why_no_profile(line.subcommand)));
  }
  return status.propagate();
}

void add_subcommand(CLI::App& app, Options& options, const char* name, const char* summary, const char* details) {
  CLI::App& sub = *app.add_subcommand(name, summary);
  launch::add_run_options(sub, options.run);
  launch::add_preset_option(sub, options.preset);
  sub.add_flag("--no-report", options.no_report, "Record only");
  sub.footer(fmt::format("All other words mean what they do after `cargo {}`.\n{}", name, details));
}

Grammar own_grammar(const CLI::App& subcommand) {
  Grammar grammar;
  for (const CLI::Option* option : subcommand.get_options()) {
    const Takes takes = option->get_items_expected_min() > 0 ? Takes::value : Takes::nothing;
    for (const std::string& name : option->get_snames()) grammar.emplace("-" + name, takes);
    for (const std::string& name : option->get_lnames()) grammar.emplace("--" + name, takes);
  }
  return grammar;
}

int run_subcommand(CLI::App& app, const Words& words, const Options& options) {
  const std::string& name = words.front();
  const Words rest(words.begin() + 1, words.end());
  // The help needs no cargo.
  const bool wants_help = rest == Words{"--help"} || rest == Words{"-h"};
  const CargoLine line =
      read_line(name, rest, wants_help ? Grammar{} : grammar_of(name), own_grammar(*app.get_subcommand(name)));
  Words ours = {name};
  launch::append(ours, line.ours);
  return launch::parse(app, ours) ? profile(line, options) : 0;
}

void declare(CLI::App& app, Options& options) {
  app.name("cargo-profrt")->description("Build, profile and report on a Cargo project, with no edit to Cargo.toml");
  app.set_version_flag("--version", "cargo-profrt " PROFRT_VERSION, "Print the version and exit");
  app.require_subcommand(0, 1);
  add_subcommand(
      app, options, "run", "Profile a binary or an example",
      R"(The build is like the release profile's, unless --profile names another. Options end at -- or at the program's
first argument.

Examples:
  cargo profrt run -- input.txt
  cargo profrt run -p server --mode wall
  cargo profrt run --target x86_64-unknown-linux-musl)");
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
}

}  // namespace

int run(Words line) {
  if (called_as_wrapper(line)) return wrap_rustc(line);
  // Cargo passes a subcommand its own name first.
  if (!line.empty() && line.front() == "profrt") line.erase(line.begin());

  Options options;
  CLI::App app;
  declare(app, options);
  const auto is_chosen = [&](const CLI::App* sub) { return !line.empty() && sub->get_name() == line.front(); };
  if (!std::as_const(app).get_subcommands(is_chosen).empty()) return run_subcommand(app, line, options);
  if (!launch::parse(app, line)) return 0;
  std::fputs(app.help().c_str(), stderr);
  return launch::usage_status;
}

void describe_command_line(const std::function<void(const CLI::App&)>& visit) {
  Options options;
  CLI::App app;
  declare(app, options);
  visit(app);
}

}  // namespace profrt::cargo
