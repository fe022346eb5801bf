#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "symbolize/elf/elf_file.h"
#include "symbolize/elf/symbol_table.h"

namespace profrt::symbolize {

/// The public name of the IFUNC whose resolver is at `address`; empty if there is none.
[[nodiscard]] std::string_view ifunc_name(const SymbolTable& symbols, std::uint64_t address);

/// Names for functions that have no symbol but are the whole body of one that has: the implementations that an
/// IFUNC's resolver chooses from, and the target of a function that only jumps. An entry counts only if a function
/// starts at its address, and is empty if unrelated symbols lead there.
[[nodiscard]] std::unordered_map<std::uint64_t, std::string_view> find_inferred_names(const ElfFile& file,
                                                                                      const SymbolTable& symbols);

}  // namespace profrt::symbolize
