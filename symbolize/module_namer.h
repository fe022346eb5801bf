#pragma once

#include <cstdint>
#include <span>

#include "symbolize/module_identity.h"
#include "symbolize/naming.h"
#include "symbolize/symbolizer.h"

namespace profrt::symbolize {

/// How much of a module's files to rely on. Each level does without what could have brought down the one before.
enum class Trust : std::uint8_t { everything, symbols, raw_symbols };

/// Finds a module's files and names addresses from them. Call it under `run_isolated`.
[[nodiscard]] Naming name_module(const ModuleIdentity& module, std::span<const std::uint64_t> addresses,
                                 const Options& options, Trust trust);

/// With no file to say where functions start, each address is its own frame.
[[nodiscard]] std::vector<InlineChain> bare_addresses(const ModuleIdentity& module,
                                                      std::span<const std::uint64_t> addresses);

}  // namespace profrt::symbolize
