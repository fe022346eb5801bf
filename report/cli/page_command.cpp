#include "report/cli/page_command.h"

#include <algorithm>
#include <set>

namespace profrt::cli {
namespace {

namespace fs = std::filesystem;

std::string whole_path(const fs::path& path) { return absolute(path).lexically_normal(); }

/// With no path, a later run would take this one's place.
void add_paths(const Command& command, const reading::Inputs& inputs, writing::PageCommand& page) {
  constexpr std::size_t most_files = 40;
  std::vector<fs::path> paths = command.paths;
  if (paths.empty() && !inputs.extent && inputs.recorded.size() <= most_files) {
    paths = inputs.saved;
    for (const reading::Process& process : inputs.recorded) paths.push_back(process.file);
  }
  if (paths.empty()) page.words = {"env", "PROFRT_OUT=" + whole_path(reading::default_folder())};
  page.words.emplace_back("profrt-report");
  for (const fs::path& path : paths) page.words.push_back(whole_path(path));
}

}  // namespace

writing::PageCommand command_for_page(const Command& command, const reading::Inputs& inputs,
                                      const model::Profile& profile) {
  writing::PageCommand page;
  add_paths(command, inputs, page);
  const auto add = [&](const char* option, std::string value) { page.options.push_back({option, std::move(value)}); };
  const auto add_all = [&](const char* option, const std::vector<std::string>& values) {
    for (const std::string& value : values) add(option, value);
  };
  const auto add_patterns = [&](const char* option, const std::vector<transform::Pattern>& patterns) {
    for (const transform::Pattern& pattern : patterns) add(option, pattern.text());
  };
  const transform::Selection& selection = command.selection;
  if (command.base) add("--diff", command.base_period ? command.base->string() : whole_path(*command.base));
  // Each side of a comparison has its own moment for "-10m". Otherwise the page knows the range exactly.
  if (command.base && command.period.from) add("--from", command.from_text);
  if (command.base && command.period.to) add("--to", command.to_text);
  if (command.bench_output) add("--bench-output", whole_path(*command.bench_output));
  for (const fs::path& folder : command.symbols.debug_dirs.value_or(std::vector<fs::path>()))
    add("--debug-dir", whole_path(folder));
  if (!command.symbols.sysroot.empty()) add("--sysroot", command.symbols.sysroot.folder());
  add_patterns("--hide", command.hide);
  add_patterns("--ignore", selection.ignore);
  add_patterns("--focus", selection.focus);
  add_patterns("--thread", selection.threads);
  add_all("--region", selection.regions);
  add_all("--within", selection.enclosing_regions);
  add_all("--label", selection.labels);
  add_all("--no-label", selection.absent_labels);
  add_all("--state", selection.states);
  add_all("--root", command.roots);
  if (command.with_arguments) {
    add_patterns("--process", selection.processes);
  } else if (!selection.processes.empty()) {
    // A pattern may be part of a command line.
    if (command.base) return {};
    std::set<std::uint32_t> pids;
    for (const model::Sample& sample : profile.samples)
      pids.insert(profile.processes[profile.threads[sample.thread].process].pid);
    for (const std::uint32_t pid : pids) add("--process", std::to_string(pid));
  }
  for (const auto& [option, is_given] : {std::pair("--bench", selection.bench),
                                         {"--no-region", selection.outside_regions},
                                         {"--full", command.full},
                                         {"--just-my-code", command.just_my_code},
                                         {"--no-inlined", command.no_inlined},
                                         {"--idle-threads", command.idle_threads}}) {
    if (is_given) page.options.push_back({option});
  }
  return page;
}

}  // namespace profrt::cli
