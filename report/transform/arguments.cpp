#include "report/transform/arguments.h"

#include <set>

#include "report/model/title.h"

namespace profrt::transform {

void remove_arguments(model::Profile& profile) {
  std::set<std::string_view> files;
  for (const model::Module& module : profile.modules) files.insert(module.name);
  for (model::Process& process : profile.processes) {
    // A profile that was saved by release 0.1.0 can have the end of a server's title for a name.
    const std::string_view command = process.command;
    const std::string role = model::role_in_title(process.name);
    const bool has_role = !role.empty() && process.name.substr(process.name.find(' ') - 1) == role;
    const std::string_view word = command.substr(0, command.find(' '));
    const bool is_from_title =
        model::may_be_title(process.name) ||
        (model::may_be_title(word) && !model::is_path(word) && word.ends_with('/' + process.name));
    if (is_from_title && !files.contains(process.name) && !has_role) process.name = model::program_in_title(command);
    process.command = process.name;
  }
  // A pattern that picks a process is a part of its command line.
  for (auto& [kind, pattern] : profile.filters) {
    const bool is_pid = pattern.find_first_not_of("0123456789") == std::string::npos;
    if (kind == model::Filter::Kind::process && !is_pid && !files.contains(pattern)) pattern = "…";
  }
  using enum model::Warning::Kind;
  for (model::Warning& warning : profile.warnings) {
    if (warning.kind == no_process_matches || warning.kind == processes_have_no_sample) warning.arguments.clear();
  }
}

}  // namespace profrt::transform
