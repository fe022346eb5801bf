#pragma once

#include <string>

#include "integrations/cargo/grammar.h"
#include "integrations/launch/words.h"

namespace profrt::cargo {

/// The words after `cargo profrt run`, `bench` or `test`, sorted by who reads them.
struct CargoLine {
  std::string subcommand;
  std::string profile;          ///< The Cargo profile to build like.
  launch::Words ours;           ///< For cargo-profrt.
  launch::Words cargos;         ///< In their order, with the program's arguments, and with no choice of profile.
  launch::Words configuration;  ///< The options among `cargos` that bear on Cargo's configuration.
};

/// Reads the words as cargo would, and takes `ours` only where cargo would still be reading options. A spelling that
/// both have is cargo's, but for the help. Throws Failure if the choice of profile is wrong.
[[nodiscard]] CargoLine read_line(const std::string& subcommand, const launch::Words& words, const Grammar& cargos,
                                  const Grammar& ours);

/// They build in a profile of our own, which inherits from the one that the user asked for, so that target/profrt is
/// the only folder written.
[[nodiscard]] launch::Words cargo_arguments(const CargoLine& line, bool with_debug_info);

}  // namespace profrt::cargo
