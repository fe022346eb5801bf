// Run by the build: profrt-manual VERSION CLOSING.roff SHARE
// Writes each command's man page and shell completion into the folder SHARE.

#include <fstream>

#include "integrations/cargo/command_line.h"
#include "integrations/command/command_line.h"
#include "integrations/launch/failure.h"
#include "integrations/launch/files.h"
#include "integrations/manual/writers.h"
#include "report/cli/describe.h"

namespace profrt::manual {
namespace {

namespace fs = std::filesystem;

void write(const fs::path& file, const std::string& text) {
  create_directories(file.parent_path());
  if (!(std::ofstream(file) << text).flush()) throw launch::Failure(fmt::format("cannot write {}.", file.string()));
}

int run(const launch::Words& arguments) {
  const std::string& version = arguments.at(0);
  const std::string closing = launch::contents(arguments.at(1));
  const fs::path share = arguments.at(2);
  const auto write_all = [&](const CLI::App& app) {
    const CommandSpec spec = spec_of(app);
    const std::string& name = spec.path.front();
    write(share / "man/man1" / (name + ".1"), man_page(spec, version, closing));
    write(share / "bash-completion/completions" / name, bash_completion(spec));
    write(share / "zsh/site-functions" / ("_" + name), zsh_completion(spec));
    write(share / "fish/vendor_completions.d" / (name + ".fish"), fish_completion(spec));
  };
  command::describe_command_line(write_all);
  cargo::describe_command_line(write_all);
  cli::describe_command_line(write_all);
  return 0;
}

}  // namespace
}  // namespace profrt::manual

int main(int argc, char** argv) {
  return profrt::launch::exit_status_of([&] { return profrt::manual::run({argv + 1, argv + argc}); });
}
