#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "symbolize/symbolizer.h"

namespace profrt::symbolize {

struct Instruction {
  std::uint64_t address = 0;
  std::uint64_t end = 0;
  std::string text;  ///< A call or a jump to another function has that function's name after it.
};

struct Disassembly {
  std::vector<std::vector<Instruction>> functions;  ///< None is empty.
  std::string problem;                              ///< Why there are none, with the way out.
};

/// The whole of each function that holds one of `addresses`, which are in order.
[[nodiscard]] Disassembly disassemble(const ModuleIdentity& module, const Options& options,
                                      std::span<const std::uint64_t> addresses);

}  // namespace profrt::symbolize
