// Run by the build: profrt-manual VERSION CLOSING.roff SHARE COMMAND...
// Writes each command's man page and shell completion into the folder SHARE.

#include <fstream>

#include "integrations/launch/failure.h"
#include "integrations/launch/files.h"
#include "integrations/launch/process.h"
#include "integrations/manual/writers.h"

namespace profrt::manual {
namespace {

namespace fs = std::filesystem;

Help read_help(const fs::path& program, const launch::Words& path) {
  launch::Words words = path;
  words.front() = program.string();
  words.emplace_back("--help");
  const launch::Captured text = launch::capture({words});
  Help help = parse_help(path, text.output);
  if (!text.status.succeeded() || help.usage.empty() || help.options.empty()) {
    throw launch::Failure(fmt::format("`{}` printed no usage or no options.", launch::shell_line(words)));
  }
  for (Help& subcommand : help.subcommands) subcommand = read_help(program, subcommand.path);
  return help;
}

void write(const fs::path& file, const std::string& text) {
  create_directories(file.parent_path());
  if (!(std::ofstream(file) << text).flush()) throw launch::Failure(fmt::format("cannot write {}.", file.string()));
}

int run(const launch::Words& arguments) {
  const std::string& version = arguments.at(0);
  const std::string closing = launch::contents(arguments.at(1));
  const fs::path share = arguments.at(2);
  for (auto program = arguments.begin() + 3; program != arguments.end(); ++program) {
    const std::string name = fs::path(*program).filename();
    const Help help = read_help(*program, {name});
    write(share / "man/man1" / (name + ".1"), man_page(help, version, closing));
    write(share / "bash-completion/completions" / name, bash_completion(help));
    write(share / "zsh/site-functions" / ("_" + name), zsh_completion(help));
    write(share / "fish/vendor_completions.d" / (name + ".fish"), fish_completion(help));
  }
  return 0;
}

}  // namespace
}  // namespace profrt::manual

int main(int argc, char** argv) {
  return profrt::launch::exit_status_of([&] { return profrt::manual::run({argv + 1, argv + argc}); });
}
