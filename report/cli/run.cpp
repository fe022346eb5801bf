#include "report/cli/run.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <iostream>

#include "report/cli/browser.h"
#include "report/cli/deliver.h"
#include "report/cli/prepare.h"
#include "report/cli/request.h"
#include "report/model/failure.h"
#include "report/text/printable.h"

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

void report(const Request& request) {
  const load::Inputs inputs = load::find_inputs(request.paths);
  if (request.keep_names) {
    for (const std::string& warning : keep_names(request, inputs)) say(fmt::format("warning: {}", warning));
    return;
  }
  const load::Inputs base_inputs =
      request.base ? load::find_base(*request.base, inputs, !request.paths.empty()) : load::Inputs();
  if (request.output) {
    check_output(*request.output, inputs);
    check_output(*request.output, base_inputs);
  }

  const model::Profile profile = prepare(request, inputs, base_inputs);
  for (const std::string& warning : profile.warnings) say(fmt::format("warning: {}", warning));
  const auto write = [&](std::ostream& out) { request.format->write(profile, request, out); };
  if (request.open) {
    const std::filesystem::path page =
        request.output ? *request.output : place_for_page(inputs, request.format->extensions.front());
    write_file(page, write);
    say(open_in_browser(page)
            ? fmt::format("opened {}", page.string())
            : fmt::format("warning: no browser could be started.\n  Open {} yourself, or set BROWSER.", page.string()));
  } else if (request.output) {
    write_file(*request.output, write);
  } else {
    write(std::cout);
    if (!std::cout.flush()) throw model::Failure(fmt::format("cannot write the report: {}.", std::strerror(errno)));
  }
}

}  // namespace

int run(int argc, const char* const* argv) {
  std::ios::sync_with_stdio(false);
  try {
    if (const std::optional<Request> request = parse(argc, argv)) report(*request);
    return 0;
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
