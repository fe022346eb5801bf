#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cmath>

#include "format/metric_names.h"
#include "report/cli/command.h"
#include "report/cli/describe.h"
#include "report/cli/values.h"
#include "report/model/describe.h"
#include "report/text/printable.h"

namespace profrt::cli {
namespace {

using pipeline::Format;
using pipeline::format_for_file;
using pipeline::format_named;
using pipeline::formats;

constexpr const char* examples = R"(Examples:
  profrt-report                          The hottest functions of the newest run
  profrt-report --format tree            Its call tree
  profrt-report --open                   Its flame graph, in a browser
  profrt-report --bench                  Only a benchmark's measured iterations
  profrt-report --focus parse --lines    The hottest source lines under parse
  profrt-report --annotate parse         The source of parse, with time beside each line
  profrt-report --callers malloc         Who calls malloc
  profrt-report --diff profrt-out        What grew and shrank since the run before
  profrt-report --from -10m              The last ten minutes
  profrt-report -o run.profrtz           Save a profile that opens on any machine

Exit status: 0 with a report, 1 when there can be none, 2 for wrong usage, 3 for a regression under --fail-over.)";

/// The values that need more work than CLI11 gives them.
struct Words {
  std::vector<std::string> paths, debug_dirs, focus, ignore, hide, threads, processes, breakdowns;
  std::string format, output, base, metric, from, to, callers, annotate, bench_output, fail_over, sysroot;
  std::string color = "auto";
};

const std::vector<std::string> breakdown_names{"region", "thread", "process", "module", "state"};
const std::vector<std::string> metric_names(format::metric_names.begin(), format::metric_names.end());

constexpr std::string_view label_prefix = "label:";

CLI::Validator is_breakdown() {
  const auto check = [](const std::string& name) {
    const bool is_label = name.starts_with(label_prefix) && name != label_prefix;
    if (is_label || std::ranges::count(breakdown_names, name) > 0) return std::string();
    return fmt::format("'{}' is none of {} or label:KEY.", name, fmt::join(breakdown_names, ", "));
  };
  return {check, fmt::format("{{{},{}}}", fmt::join(breakdown_names, ","), label_prefix)};
}

CLI::Option* add_value(CLI::App& app, const char* name, const char* type, std::string& value, const std::string& help) {
  return app.add_option(name, value, help)->option_text(type);
}

/// Each use takes one value, so that a path can follow it.
CLI::Option* add_repeatable(CLI::App& app, const char* name, const char* type, std::vector<std::string>& values,
                            const char* help) {
  const auto take = [&values](const CLI::results_t& given) {
    values = given;
    return true;
  };
  return app.add_option(name, CLI::callback_t(take), help)->take_all()->option_text(type);
}

void declare_output(CLI::App& app, Command& command, Words& words) {
  std::vector<std::string> names;
  for (const Format& format : formats()) names.emplace_back(format.name);
  app.add_option("PATH", words.paths,
                 "Profiles, or folders of them, to merge (default: the newest run in $PROFRT_OUT or profrt-out)")
      ->option_text("...");
  add_value(app, "--format", "F", words.format, fmt::format("{} (default: text)", fmt::join(names, ", ")))
      ->check(CLI::IsMember(names));
  add_value(app, "-o,--output", "FILE", words.output, "Write there; the extension picks the format if none is given");
  app.add_flag("--open", command.open, "Write the html page and show it in a browser");
  add_value(app, "--diff", "BASE", words.base,
            "Compare against the profile or folder BASE, or another time range FROM..TO; its own folder means the "
            "run before");
  add_value(app, "--fail-over", "P", words.fail_over,
            "With --diff, exit with 3 if it grew by over P percent, beyond noise")
      ->needs("--diff");
  app.add_flag("--with-arguments", command.with_arguments, "Keep command lines in files and formats for sharing");
  app.add_flag("--keep-names", command.keep_names, "Only keep the names for after a rebuild, as every report does");
  add_value(app, "--bench-output", "FILE", words.bench_output, "What libtest printed in this run, for --bench --diff");
  add_value(app, "--metric", "M", words.metric,
            fmt::format("{} (default: that of the first mode recorded)", fmt::join(metric_names, ", ")))
      ->check(CLI::IsMember(metric_names));
  add_repeatable(app, "--debug-dir", "DIR", words.debug_dirs,
                 "Where separate debug files are, in place of the system's folder; repeatable");
  add_value(app, "--sysroot", "DIR", words.sysroot, "The root under which another machine's or a container's files lie")
      ->check(CLI::ExistingDirectory);
  app.add_flag("--full", command.full, "Every frame as recorded: nothing hidden, folded or shortened");
  app.add_flag("--just-my-code", command.just_my_code,
               "Charge library and runtime time to your function that caused it");
  app.add_flag("--no-inlined", command.no_inlined, "Charge inlined code to the function that it is inlined into");
  add_repeatable(app, "--hide", "REGEX", words.hide,
                 "Leave out matching frames, and charge their time to their callers");
}

void declare_filters(CLI::App& app, Command& command, Words& words) {
  app.option_defaults()->group("Filters");
  add_repeatable(app, "--focus", "REGEX", words.focus,
                 "Only stacks through a matching frame, cut so that it is the root");
  add_repeatable(app, "--root", "NAME", command.roots,
                 "As --focus, for exactly the function that the report shows as NAME");
  add_repeatable(app, "--ignore", "REGEX", words.ignore, "Drop stacks through a matching frame");
  add_repeatable(app, "--region", "NAME", command.selection.regions, "Only samples taken inside that region");
  add_repeatable(app, "--within", "NAME", command.selection.enclosing_regions,
                 "Only samples that are also inside that region");
  app.add_flag("--no-region", command.selection.outside_regions, "Only samples taken outside all regions");
  add_repeatable(app, "--label", "KEY=VALUE", command.selection.labels, "Only samples with that label");
  add_repeatable(app, "--no-label", "KEY", command.selection.absent_labels, "Only samples with no label of that key");
  add_repeatable(app, "--state", "STATE", command.selection.states,
                 "For wall-clock profiles: only time spent running, ready or waiting")
      ->check(CLI::IsMember({"running", "ready", "waiting"}));
  app.add_flag("--bench", command.selection.bench, "Only a benchmark harness's measured iterations");
  add_repeatable(app, "--thread", "REGEX", words.threads, "Only threads with a matching name, or that id");
  add_repeatable(app, "--process", "REGEX", words.processes, "Only processes with a matching command, or that pid");
  add_value(app, "--from", "TIME", words.from,
            "Only samples from then on: 1.5s or 2h after the start, -10m before the end, 03:12, or an ISO date");
  add_value(app, "--to", "TIME", words.to, "Only samples before then");
  app.add_flag("--idle-threads", command.idle_threads, "For wall-clock profiles: keep every thread of an idle pool");
}

void declare_layout(CLI::App& app, Command& command, Words& words) {
  constexpr int largest = 1'000'000'000;
  app.option_defaults()->group("In the terminal");
  add_value(app, "--callers", "REGEX", words.callers, "List the callers and callees of a function");
  add_value(app, "--annotate", "REGEX", words.annotate, "Show a function's source, with time beside each line");
  app.add_flag("--asm", command.instructions, "With --annotate, also show its instructions")->needs("--annotate");
  app.add_flag("--why", command.why, "Explain the known mistakes that the samples show, with their remedies");
  app.add_flag("--lines", command.lines, "List the hottest source lines");
  add_repeatable(app, "--by", "WHAT", words.breakdowns,
                 "List totals by region, thread, process, module, state or label:KEY")
      ->check(is_breakdown());
  app.add_option("--top", command.layout.top, "Rows of each table; 0 for all (default: 20)")
      ->option_text("N")
      ->check(CLI::Range(0, largest));
  app.add_option("--min-percent", command.layout.min_percent, "Leave smaller branches out of the tree (default: 0.5)")
      ->option_text("P")
      ->check(CLI::Range(0.0, 100.0));
  app.add_option("--width", command.layout.width, "Columns; 0 for no limit (default: the terminal's)")
      ->option_text("N")
      ->check(CLI::Range(0, largest));
  add_value(app, "--color", "WHEN", words.color, "auto (default), always or never")
      ->check(CLI::IsMember({"auto", "always", "never"}));
}

void declare(CLI::App& app, Command& command, Words& words) {
  app.name("profrt-report");
  app.description("Reads the profiles that programs write under PROFRT=1.");
  app.set_version_flag("--version", "profrt-report " PROFRT_VERSION);
  app.footer(examples);
  app.get_formatter()->column_width(24);
  declare_output(app, command, words);
  declare_filters(app, command, words);
  declare_layout(app, command, words);
}

void read_filters(const CLI::App& app, const Words& words, Command& command) {
  command.selection.focus = parse_patterns("--focus", words.focus);
  command.selection.ignore = parse_patterns("--ignore", words.ignore);
  command.hide = parse_patterns("--hide", words.hide);
  command.selection.threads = parse_patterns("--thread", words.threads);
  command.selection.processes = parse_patterns("--process", words.processes);
  for (const std::string& label : command.selection.labels) {
    if (label.find('=') == std::string::npos)
      throw UsageError(fmt::format("--label takes KEY=VALUE, not '{}'. --by label:KEY lists a key's values.", label));
  }
  if (app.count("--from") > 0) command.period.from = parse_moment("--from", words.from);
  if (app.count("--to") > 0) command.period.to = parse_moment("--to", words.to);
  command.from_text = words.from;
  command.to_text = words.to;
  if (const model::TimeRange range = resolve(command.period, {});
      !command.period.needs_calendar() && range.from_ns >= range.to_ns)
    throw UsageError("--to must be later than --from.");
  using enum model::Metric;
  for (const model::Metric metric :
       {cpu_time, wall_time, alloc_bytes, alloc_count, live_bytes, peak_bytes, growth_bytes}) {
    if (name_of(metric) == words.metric) command.metric = metric;
  }
}

bool is_stdout_a_file() {
  struct stat status{};
  return fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode);
}

void read_output(const CLI::App& app, const Words& words, Command& command) {
  if (app.count("--output") > 0 && words.output != "-") command.output = words.output;
  command.format = words.format.empty() ? &format_for_file(words.output) : &format_named(words.format);
  if (command.open && words.format.empty() && !command.output) command.format = &format_named("html");
  const bool to_terminal = !command.output && isatty(STDOUT_FILENO) != 0;
  if (app.count("--width") == 0 && !command.output) command.layout.width = default_width(to_terminal);
  command.layout.color = words.color == "always" || (words.color == "auto" && to_terminal && terminal_wants_color());
  if (app.count("--callers") > 0) command.callers = parse_patterns("--callers", {words.callers}).front();
  if (app.count("--annotate") > 0) command.annotate = parse_patterns("--annotate", {words.annotate}).front();
  for (const std::string& name : words.breakdowns) {
    if (name.starts_with(label_prefix)) {
      command.label_keys.push_back(text::printable(name.substr(label_prefix.size())));
      continue;
    }
    command.breakdowns.push_back(
        writing::Breakdown(std::ranges::find(breakdown_names, name) - breakdown_names.begin()));
  }

  if (std::isnan(command.layout.min_percent)) throw UsageError("--min-percent takes a number from 0 to 100.");
  const Format& format = *command.format;
  if (format.binary && to_terminal) {
    throw UsageError(fmt::format("--format {} is not text. Write it to a file with -o profile{}.", format.name,
                                 format.extensions.front()));
  }
  if (command.open && format.name != "html" && format.name != "svg") {
    throw UsageError(
        fmt::format("--open shows html or svg, not {}. Drop it, or write to a file that ends in .html.", format.name));
  }
  for (const char* option : {"--diff", "--metric", "--just-my-code", "--hide", "--no-inlined", "--root"}) {
    if (app.count(option) > 0 && format.name == "saved") {
      throw UsageError(fmt::format("{} is not kept in a saved profile. Give it when you read the file.", option));
    }
  }
  // JSON and comparisons have totals by label, but by nothing else.
  const auto is_given = [&](std::string_view view) {
    return view == "--by" ? !command.breakdowns.empty() : app.count(std::string(view)) > 0;
  };
  if (command.why && format.name != "text" && format.name != "json")
    throw UsageError("--why is part of the text and json reports. Drop it, or use one of those formats.");
  if (!command.label_keys.empty() && format.name != "text" && format.name != "json")
    throw UsageError("--by label:KEY is part of the text and json reports. Drop it, or use one of those formats.");
  for (const char* view : {"--callers", "--annotate", "--lines", "--by"}) {
    if (is_given(view) && format.name != "text")
      throw UsageError(fmt::format("{} is part of the text report. Drop it, or use --format text.", view));
  }
  for (const char* view : {"--callers", "--annotate", "--by"}) {
    if (is_given(view) && command.base)
      throw UsageError(fmt::format("{} is part of the report of one profile. Drop it, or --diff.", view));
  }
  if (command.keep_names && (command.output || command.open || command.base || !words.format.empty()))
    throw UsageError("--keep-names writes no report. Drop it: a report keeps the names too.");
  const bool is_only_read = (format.name == "text" || format.name == "tree") && !command.output && !is_stdout_a_file();
  command.with_arguments = command.with_arguments || is_only_read;
}

}  // namespace

void describe_command_line(const std::function<void(const CLI::App&)>& visit) {
  Command command;
  Words words;
  CLI::App app;
  declare(app, command, words);
  visit(app);
}

std::optional<Command> parse(int argc, const char* const* argv) {
  Command command;
  Words words;
  CLI::App app;
  declare(app, command, words);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    app.exit(help);
    return std::nullopt;
  } catch (const CLI::ParseError& problem) {
    throw UsageError(problem.what());
  }

  command.paths.assign(words.paths.begin(), words.paths.end());
  if (app.count("--diff") > 0) command.base = words.base;
  if (std::error_code error; command.base && !exists(*command.base, error))
    command.base_period = parse_period("--diff", words.base);
  if (app.count("--fail-over") > 0) command.fail_over_percent = parse_percent("--fail-over", words.fail_over);
  if (app.count("--bench-output") > 0) command.bench_output = words.bench_output;
  if (!words.debug_dirs.empty()) command.symbols.debug_dirs.emplace(words.debug_dirs.begin(), words.debug_dirs.end());
  command.symbols.sysroot = symbolize::Sysroot(words.sysroot);
  read_filters(app, words, command);
  read_output(app, words, command);
  return command;
}

}  // namespace profrt::cli
