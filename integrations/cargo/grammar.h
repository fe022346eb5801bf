#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace profrt::cargo {

enum class Takes : std::uint8_t {
  nothing,         ///< No further word, though perhaps a value after `=`.
  optional_value,  ///< The next word, unless that is an option.
  value,
};

/// The options of one cargo subcommand, by each of their spellings: `-p` and `--package`.
using Grammar = std::map<std::string, Takes>;

/// Reads the output of `cargo SUBCOMMAND --help`. Each release of cargo adds options, so there is no list of ours.
[[nodiscard]] Grammar grammar_from_help(std::string_view help);

}  // namespace profrt::cargo
