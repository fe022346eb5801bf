#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "symbolize/cpu/instruction_set.h"
#include "symbolize/elf/elf_file.h"
#include "symbolize/elf/symbol_table.h"

namespace profrt::symbolize {

struct PltStub {
  std::uint64_t start = 0;
  std::string_view target;  ///< The symbol that it leads to; empty if that has no name.
};

[[nodiscard]] bool is_plt(const Section& section);

/// Names PLT stubs after the relocation of the GOT slot that each jumps through, which holds for every linker's layout.
class Plt {
 public:
  Plt(const ElfFile& file, const SymbolTable& symbols);

  /// `section` is a PLT, and contains `address`.
  [[nodiscard]] PltStub stub_at(const Section& section, std::uint64_t address) const;

 private:
  const InstructionSet* cpu_;
  std::unordered_map<std::uint64_t, std::string_view> by_slot_;
  std::vector<std::string_view> by_index_;
};

}  // namespace profrt::symbolize
