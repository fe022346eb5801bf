#pragma once

// A command's options, as it declares them to CLI11. Man pages and shell completion are made from this, so they cannot
// fall behind.

#include <string>
#include <vector>

#include "integrations/launch/words.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace profrt::manual {

struct Option {
  launch::Words names;  ///< With their dashes; for a positional argument, its one name.
  std::string value;    ///< How its value is shown, such as `DIR` or `a|b`; empty for a flag.
  launch::Words choices;
  std::string description;  ///< On one line.
  std::string group;        ///< Its heading in the help.

  [[nodiscard]] bool takes_path() const;
};

struct CommandSpec {
  launch::Words path;  ///< The command, then the subcommands that lead here.
  std::string summary;
  std::string usage;
  std::vector<Option> positionals;
  std::vector<Option> options;
  std::vector<CommandSpec> subcommands;
  std::string footer;  ///< Paragraphs, and indented examples.
};

/// Hidden options are left out. An option has choices if a validator lists them in braces, as CLI::IsMember does.
[[nodiscard]] CommandSpec spec_of(const CLI::App& app);

/// `command` and all its subcommands, parents first.
[[nodiscard]] std::vector<const CommandSpec*> flatten(const CommandSpec& command);

}  // namespace profrt::manual
