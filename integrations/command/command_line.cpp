#include "integrations/command/command_line.h"

#include <algorithm>
#include <functional>

#include "format/metric_names.h"
#include "integrations/command/commands.h"
#include "integrations/launch/options.h"
#include "report/text/times.h"

namespace profrt::command {
namespace {

using launch::Words;

/// What the chosen subcommand does once the whole line is parsed.
using Action = std::function<int()>;

/// Takes a command and its arguments off the end of the line: everything from `--` or from the first word, past
/// `subcommand_words`, that is neither an option nor its value. They are another program's, so CLI11 must not see them.
Words take_foreign_words(Words& line, std::size_t subcommand_words, const CLI::App& subcommand) {
  for (std::size_t index = subcommand_words; index < line.size(); ++index) {
    const std::string& word = line[index];
    if (word.starts_with('-') && word != "--") {
      const CLI::Option* option = subcommand.get_option_no_throw(word);
      if (option != nullptr && option->get_items_expected_min() > 0) ++index;
      continue;
    }
    Words foreign(line.begin() + index + (word == "--" ? 1 : 0), line.end());
    line.resize(index);
    return foreign;
  }
  return {};
}

void add_record(CLI::App& app, Words& line, RecordOptions& options, Action& action) {
  CLI::App& sub =
      *app.add_subcommand("record", "Profile a command and its children with no relinking, or a running process");
  launch::add_run_options(sub, options.run);
  CLI::Option* pid =
      sub.add_option("-p,--pid", options.pid, "Record this process and its descendants, which run with PROFRT=standby")
          ->option_text("PID")
          ->check(CLI::Range(1, 1 << 22));
  const auto store_duration = [&options](const std::string& text) {
    options.duration_ns = text::parse_duration(text).value_or(0);
    if (options.duration_ns == 0) throw CLI::ValidationError("--duration", "write a time such as 30s or 5m");
  };
  sub.add_option_function<std::string>("-d,--duration", store_duration,
                                       "With -p, for how long; by default until Ctrl-C")
      ->option_text("TIME")
      ->needs(pid);
  sub.add_flag("--standby", options.stands_by, "Run the command unprofiled, but ready for -p")
      ->excludes(pid, "--mode", "--out");
  sub.add_option("CMD", "The command and its arguments, after --")->type_name("...");
  sub.footer(R"(It exits as the command does. Nothing can be preloaded into a static or set-uid program: link those
with -lprofrt.

Examples:
  profrt record -- ./server --port 8080
  profrt record --mode cpu,heap -- ./app
  profrt record --mode wall -o /tmp/build-profile -- make -j4
  profrt record -- lean --run Main.lean
  profrt record --standby -- ./server
  profrt record -p 1234 -d 30s --mode wall)");
  if (line.size() > 1 && line[0] == "record") options.command = take_foreign_words(line, 1, sub);
  sub.callback([&] {
    if (options.command.empty() && options.pid == 0)
      throw CLI::RequiredError("A command to run, as in `profrt record -- ./app`,");
    if (!options.command.empty() && options.pid != 0) throw CLI::ExcludesError("--pid", "a command to run");
    action = [&] { return options.pid != 0 ? record_running(options) : record(options); };
  });
}

void add_debug_dirs(CLI::App& sub, std::vector<std::string>& folders) {
  sub.add_option("--debug-dir", folders, "Where separate debug files are, in place of the system's folder; repeatable")
      ->type_name("DIR")
      ->allow_extra_args(false)
      ->check(CLI::ExistingDirectory.description(""));
}

void add_sysroot(CLI::App& sub, std::string& folder) {
  sub.add_option("--sysroot", folder, "The root under which another machine's or a container's files lie")
      ->type_name("DIR")
      ->check(CLI::ExistingDirectory.description(""));
}

void add_serve(CLI::App& app, ServeOptions& options, Action& action) {
  CLI::App& sub = *app.add_subcommand("serve", "Answer pprof's scrapers from a folder that is being written");
  sub.add_option("DIR", options.folder, "The program's PROFRT_OUT")->type_name("DIR")->required();
  sub.add_option("--listen", options.address, fmt::format("Where to listen; {} by default", options.address))
      ->option_text("HOST:PORT");
  add_debug_dirs(sub, options.debug_dirs);
  add_sysroot(sub, options.sysroot);
  sub.footer(
      R"(It answers /debug/pprof/profile, heap, allocs and wall as a Go program does, and shows the page for the last
minutes at /. It runs until it gets SIGINT or SIGTERM.

Examples:
  profrt serve /var/lib/app/profiles
  go tool pprof 'http://127.0.0.1:6060/debug/pprof/profile?seconds=10')");
  sub.callback([&] { action = [&] { return serve(options); }; });
}

void add_compare(CLI::App& app, Words& line, CompareOptions& options, Action& action) {
  CLI::App& sub = *app.add_subcommand("compare", "Run two commands in turns, and report how the second differs");
  launch::add_run_options(sub, options.run);
  sub.add_option("--runs", options.runs, fmt::format("How often to run each; {} by default", options.runs))
      ->option_text("N")
      ->check(CLI::Range(1U, 500U));
  const auto pass_on = [&](const std::string& name, const char* type, const char* help) {
    const auto store = [&options, name](const Words& values) {
      for (const std::string& value : values) options.report_options.push_back(fmt::format("{}={}", name, value));
    };
    return sub.add_option_function<Words>(name, store, help)->option_text(type)->allow_extra_args(false);
  };
  // Wrong usage is better found before the runs than after.
  pass_on("--fail-over", "P", "Exit with 3 if the second takes over P percent more, beyond noise")
      ->transform([](const std::string& text) { return text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)); })
      ->check(CLI::NonNegativeNumber);
  pass_on("--focus", "REGEX", "Compare only stacks through a matching frame");
  pass_on("--region", "NAME", "Compare only that region");
  pass_on("--metric", "M", "As for profrt-report")
      ->check(CLI::IsMember(Words(format::metric_names.begin(), format::metric_names.end())));
  sub.add_flag_callback(
      "--bench", [&options] { options.report_options.emplace_back("--bench"); },
      "Compare the cost of a benchmark's iterations");
  sub.add_option("CMD", "After --, the base's command, then --vs and the other")->type_name("...");
  sub.footer(R"(It exits as profrt-report does, or with 1 if a command fails.

Examples:
  profrt compare --fail-over 10 -- ./old input.txt --vs ./new input.txt
  profrt compare --mode heap --runs 1 -- ./old --vs ./new)");
  if (line.size() > 1 && line[0] == "compare") options.base = take_foreign_words(line, 1, sub);
  sub.callback([&] {
    const auto divider = std::ranges::find(options.base, "--vs");
    if (divider == options.base.begin() || options.base.end() - divider < 2)
      throw CLI::RequiredError("A pair of commands, as in `profrt compare -- ./old --vs ./new`,");
    options.changed.assign(divider + 1, options.base.end());
    options.base.erase(divider, options.base.end());
    action = [&] { return compare(options); };
  });
}

void add_flags(CLI::App& app, FlagsOptions& options, Action& action) {
  using presets::Family;
  CLI::App& sub = *app.add_subcommand("flags", "Print the compiler and linker flags of a preset");
  const auto store_family = [&options](const std::string& name) {
    options.family = name == "rust" ? Family::rust : name == "lean" ? Family::lean : Family::c;
  };
  launch::add_choice(sub, "--lang", {"c", "c++", "rust", "lean"}, store_family, "The program's language")->required();
  launch::add_preset_option(sub, options.preset);
  sub.add_option_function<std::string>(
         "--target", [&options](const std::string& triple) { options.target = triple; },
         "Link the runtime for another CPU or C library, such as aarch64-linux-gnu")
      ->option_text("TRIPLE");
  CLI::Option* compile = sub.add_flag("--compile", options.compile_only, "Only the flags for compiling");
  sub.add_flag("--link", options.link_only, "Only the flags for linking")->excludes(compile);
  sub.add_flag("--heap", options.heap, "Also link the allocator hooks that PROFRT=heap needs");
  sub.add_flag("--json", options.json, "Print an array of strings, which TOML reads too");
  sub.footer(R"(A flag is quoted for the shell if it needs it. Where profrt's own path has a space, use eval or --json.

Examples:
  g++ -O2 app.cpp -o app $(profrt flags --lang c++)
  musl-gcc -O2 -static app.c -o app $(profrt flags --lang c --target x86_64-linux-musl)
  rustc -O app.rs $(profrt flags --lang rust --preset exact)
  profrt flags --lang lean --link --json)");
  sub.callback([&] { action = [&] { return flags(options); }; });
}

void add_check(CLI::App& app, CheckOptions& options, Action& action) {
  CLI::App& sub = *app.add_subcommand("check", "Say what a profile of a program would lack here, and how to fix it");
  sub.add_option("BINARY", options.binary, "A program or shared library; it is read, not run")
      ->type_name("FILE")
      ->required();
  add_debug_dirs(sub, options.debug_dirs);
  add_sysroot(sub, options.sysroot);
  sub.footer(R"(It exits with 0 whatever it finds, and with 1 if the file cannot be examined.

Examples:
  profrt check ./app
  profrt check python3)");
  sub.callback([&] { action = [&] { return check(options); }; });
}

void add_demangle(CLI::App& app, bool& exact, Action& action) {
  CLI::App& sub = *app.add_subcommand("demangle", "Copy stdin to stdout with mangled symbols made readable");
  sub.add_flag("--exact", exact, "Print whole names, unshortened");
  sub.footer(R"(Examples:
  nm .lake/build/bin/app | profrt demangle
  profrt demangle --exact < backtrace.txt)");
  sub.callback([&] { action = [&] { return demangle(exact); }; });
}

void add_lake(CLI::App& app, Words& line, LakeOptions& options, Action& action) {
  CLI::App& lake = *app.add_subcommand("lake", "Profile a Lake project, with no edit to its lakefile");
  lake.require_subcommand(1);
  lake.footer("Examples:\n  profrt lake exe app");
  CLI::App& sub = *lake.add_subcommand("exe", "Build an executable, run it profiled and print the report");
  launch::add_run_options(sub, options.run);
  launch::add_preset_option(sub, options.preset);
  sub.add_flag("--no-report", options.no_report, "Record only");
  sub.add_option("NAME", "The executable; the words after it are its arguments")->type_name("...");
  sub.footer(R"(It exits as the program does.

Examples:
  profrt lake exe app input.txt
  profrt lake exe --preset exact app)");
  if (line.size() > 2 && line[0] == "lake" && line[1] == "exe") options.arguments = take_foreign_words(line, 2, sub);
  sub.callback([&] {
    if (options.arguments.empty()) throw CLI::RequiredError("The name of an executable");
    options.executable = options.arguments.front();
    options.arguments.erase(options.arguments.begin());
    action = [&] { return lake_exe(options); };
  });
}

void add_lean(CLI::App& app, Words& line, LeanOptions& options, Action& action) {
  CLI::App& sub = *app.add_subcommand("lean", "Check a Lean file, and report its time by declaration and tactic");
  launch::add_run_options(sub, options.run);
  sub.add_flag("--no-report", options.no_report, "Record only");
  sub.add_option("-D", options.settings, "Set one of Lean's options; repeatable")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  sub.add_option("FILE", "The file; the words after it go to lean")->type_name("FILE");
  sub.footer(R"(It runs as `lake env lean FILE` does, with the same messages and exit status.

Examples:
  profrt lean Proofs.lean
  profrt lean -D maxHeartbeats=0 Proofs.lean --threads=1)");
  if (line.size() > 1 && line[0] == "lean") options.arguments = take_foreign_words(line, 1, sub);
  sub.callback([&] {
    if (options.arguments.empty()) throw CLI::RequiredError("A Lean file to check");
    action = [&] { return lean(options); };
  });
}

/// Where parsing puts its results.
struct Parsed {
  Action action;
  RecordOptions record;
  ServeOptions serve;
  CompareOptions compare;
  FlagsOptions flags;
  CheckOptions check;
  bool exact = false;
  LakeOptions lake;
  LeanOptions lean;
};

void declare(CLI::App& app, Words& line, Parsed& parsed) {
  app.name("profrt")->description("Record profiles, and prepare programs for profiling");
  app.set_version_flag("--version", "profrt " PROFRT_VERSION, "Print the version and exit");
  app.require_subcommand(0, 1);
  add_record(app, line, parsed.record, parsed.action);
  add_serve(app, parsed.serve, parsed.action);
  add_compare(app, line, parsed.compare, parsed.action);
  add_flags(app, parsed.flags, parsed.action);
  add_check(app, parsed.check, parsed.action);
  add_demangle(app, parsed.exact, parsed.action);
  add_lake(app, line, parsed.lake, parsed.action);
  add_lean(app, line, parsed.lean, parsed.action);
  app.footer(
      R"(A program linked with -lprofrt needs none of these: run it with PROFRT=1. profrt-report reads the profiles.

Examples:
  profrt record -- ./app && profrt-report
  cc -O2 app.c -o app $(profrt flags --lang c)
  profrt check ./app
  profrt lake exe app
  profrt lean Proofs.lean)");
}

}  // namespace

int run(Words line) {
  Parsed parsed;
  CLI::App app;
  declare(app, line, parsed);
  if (!launch::parse(app, line)) return 0;
  if (parsed.action) return parsed.action();
  std::fputs(app.help().c_str(), stderr);
  return launch::usage_status;
}

void describe_command_line(const std::function<void(const CLI::App&)>& visit) {
  Words line;
  Parsed parsed;
  CLI::App app;
  declare(app, line, parsed);
  visit(app);
}

}  // namespace profrt::command
