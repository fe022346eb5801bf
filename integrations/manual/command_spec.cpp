#include "integrations/manual/command_spec.h"

#include <CLI/CLI.hpp>

namespace profrt::manual {
namespace {

Option option_of(const CLI::Option& declared) {
  Option option;
  option.description = launch::join(launch::split(declared.get_description(), "\n"), " ");
  option.group = declared.get_group();
  for (const std::string& name : declared.get_snames()) option.names.push_back("-" + name);
  for (const std::string& name : declared.get_lnames()) option.names.push_back("--" + name);
  if (option.names.empty()) option.names.push_back(declared.get_name());
  if (declared.get_items_expected_min() == 0) return option;

  // The name of the type, and then a colon before the description of each validator.
  const std::string type = declared.get_type_name();
  if (const std::size_t open = type.find('{'); open != std::string::npos) {
    option.choices = launch::split(type.substr(open + 1, type.find('}', open) - open - 1), ",");
  }
  option.value = declared.get_option_text().empty() ? type.substr(0, type.find(':')) : declared.get_option_text();
  if (option.value.starts_with('{')) option.value = launch::join(option.choices, "|");
  return option;
}

}  // namespace

bool Option::takes_path() const { return launch::contains({"FILE", "DIR", "PATH", "BASE"}, value); }

CommandSpec spec_of(const CLI::App& app) {
  CommandSpec command;
  for (const CLI::App* level = &app; level != nullptr; level = level->get_parent()) {
    command.path.insert(command.path.begin(), level->get_name());
  }
  command.summary = app.get_description();
  command.usage = launch::join(command.path, " ") + " [OPTIONS]";
  command.footer = app.get_footer();
  for (const CLI::Option* declared : app.get_options()) {
    if (declared->get_group().empty()) continue;
    (declared->nonpositional() ? command.options : command.positionals).push_back(option_of(*declared));
    if (!declared->nonpositional()) command.usage += " " + CLI::Formatter().make_option_usage(declared);
  }
  for (const CLI::App* subcommand : app.get_subcommands(nullptr)) command.subcommands.push_back(spec_of(*subcommand));
  return command;
}

std::vector<const CommandSpec*> flatten(const CommandSpec& command) {
  std::vector<const CommandSpec*> all = {&command};
  for (const CommandSpec& subcommand : command.subcommands) {
    const auto below = flatten(subcommand);
    all.insert(all.end(), below.begin(), below.end());
  }
  return all;
}

}  // namespace profrt::manual
