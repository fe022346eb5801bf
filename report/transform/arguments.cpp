#include "report/transform/arguments.h"

#include <set>

#include "report/model/title.h"
#include "report/text/printable.h"

namespace profrt::transform {

void remove_arguments(model::Profile& profile) {
  std::set<std::string_view> files;
  for (const model::Module& module : profile.modules) files.insert(module.name);
  for (model::Process& process : profile.processes) {
    // A profile that was saved by release 0.1.0 can have the end of a server's title for a name.
    const std::string_view command = process.command;
    const std::string role = model::role_in_title(process.name);
    const bool has_role = !role.empty() && process.name.substr(process.name.find(' ') - 1) == role;
    if (process.name.find_first_of(" =:@") != std::string::npos && !files.contains(process.name) && !has_role)
      process.name = text::base_name(command.substr(0, command.find(' ')));
    process.command = process.name;
  }
  // A pattern that picks a process is a part of its command line.
  for (std::string& filter : profile.filters) {
    constexpr std::string_view option = "--process ";
    if (!filter.starts_with(option)) continue;
    const std::string pattern = filter.substr(option.size());
    const bool is_pid = pattern.find_first_not_of("0123456789") == std::string::npos;
    if (!is_pid && !files.contains(pattern)) filter = "--process …";
  }
}

}  // namespace profrt::transform
