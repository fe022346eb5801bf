#pragma once

// A command's --help, as data. Man pages and shell completion are made from it, so they cannot fall behind.

#include <string>
#include <vector>

#include "integrations/launch/words.h"

namespace profrt::manual {

struct Option {
  launch::Words names;  ///< With their dashes; for a positional argument, its one name.
  std::string value;    ///< How its value is shown, such as `DIR` or `{a,b}`; empty for a flag.
  launch::Words choices;
  std::string description;

  [[nodiscard]] bool takes_path() const;
};

struct Help {
  launch::Words path;  ///< The command, then the subcommands that lead here.
  std::string summary;
  std::string usage;
  std::vector<Option> positionals;
  std::vector<Option> options;
  std::vector<Help> subcommands;  ///< Parsing one text gives only their paths and summaries.
  launch::Words prose;            ///< The remaining lines, blank ones and indentation included.
};

/// Reads CLI11's layout.
[[nodiscard]] Help parse_help(const launch::Words& path, const std::string& text);

/// `help` and all its subcommands, parents first.
[[nodiscard]] std::vector<const Help*> flatten(const Help& help);

}  // namespace profrt::manual
