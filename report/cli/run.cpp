#include "report/cli/run.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <iostream>

#include "report/cli/browser.h"
#include "report/cli/command.h"
#include "report/cli/deliver.h"
#include "report/cli/page_command.h"
#include "report/cli/progress.h"
#include "report/model/failure.h"
#include "report/pipeline/pipeline.h"
#include "report/text/printable.h"
#include "report/write/verdict.h"

namespace profrt::cli {
namespace {

/// Messages quote paths and names, which may hold anything. Only our own indented lines keep their breaks.
void say(std::string_view message) {
  std::cerr << "profrt-report: ";
  for (std::size_t end = 0; (end = message.find("\n  ")) != std::string_view::npos; message.remove_prefix(end + 1)) {
    std::cerr << text::printable(message.substr(0, end)) << '\n';
  }
  std::cerr << text::printable(message) << '\n';
}

/// Calls `work` with the command's request, showing its progress meanwhile.
template <typename Work>
auto with_progress(pipeline::Request request, Work work) {
  Progress progress;
  request.on_progress = [&progress](const std::string& step) { progress.show(step); };
  return work(request);
}

/// Returns the exit status.
int report(Command command) {
  const reading::Inputs inputs = reading::find_inputs(command.paths, {command.period});
  if (command.keep_names) {
    const auto warnings = with_progress(command, [&](const auto& request) { return keep_names(request, inputs); });
    for (const std::string& warning : to_text(warnings)) say(fmt::format("warning: {}", warning));
    return 0;
  }
  std::optional<reading::Inputs> base;
  if (command.base_period) {
    base = reading::find_inputs(command.paths, {*command.base_period});
  } else if (command.base) {
    base = reading::find_base(*command.base, inputs, !command.paths.empty(), {command.period});
  }
  if (command.output) {
    check_output(*command.output, inputs);
    if (base) check_output(*command.output, *base);
  }

  const std::vector<model::Profile> profiles =
      with_progress(command, [&](const auto& request) { return prepare(request, inputs, base); });
  const model::Profile& profile = profiles.front();
  if (command.format->name == "html") command.page.command = command_for_page(command, inputs, profile);
  for (const std::string& warning : to_text(profile.warnings)) say(fmt::format("warning: {}", warning));
  const auto write = [&](std::ostream& out) { command.format->write(profiles, command, out); };
  if (command.open) {
    const std::filesystem::path page =
        command.output ? *command.output : place_for_page(inputs, command.format->extensions.front());
    write_file(page, write);
    say(open_in_browser(page)
            ? fmt::format("opened {}", page.string())
            : fmt::format("warning: no browser could be started.\n  Open {} yourself, or set BROWSER.", page.string()));
  } else if (command.output) {
    write_file(*command.output, write);
  } else {
    write(std::cout);
    if (!std::cout.flush()) throw model::Failure(fmt::format("cannot write the report: {}.", std::strerror(errno)));
  }
  if (!command.fail_over_percent) return 0;
  const writing::Verdict verdict = writing::judge_growth(profile, *command.fail_over_percent);
  say(verdict.words);
  return verdict.is_regression ? 3 : 0;
}

}  // namespace

int run(int argc, const char* const* argv) {
  std::ios::sync_with_stdio(false);
  try {
    const std::optional<Command> command = parse(argc, argv);
    return command ? report(*command) : 0;
  } catch (const UsageError& problem) {
    say(fmt::format("{}\n  See profrt-report --help.", problem.what()));
    return 2;
  } catch (const std::bad_alloc&) {
    say("out of memory.\n  Read fewer profiles at once, or a part of one with --from and --to.");
    return 1;
  } catch (const std::exception& problem) {
    say(problem.what());
    return 1;
  }
}

}  // namespace profrt::cli
