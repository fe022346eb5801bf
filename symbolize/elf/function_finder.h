#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "symbolize/elf/duplicate_names.h"
#include "symbolize/elf/elf_file.h"
#include "symbolize/elf/plt.h"
#include "symbolize/elf/symbol_table.h"
#include "symbolize/elf/unwind_ranges.h"

namespace profrt::symbolize {

struct Function {
  std::uint64_t start = 0;
  std::string_view symbol;  ///< Empty if it has no name.
  bool is_plt_stub = false;
};

/// Finds the function around an address from symbols, the PLT and unwind data. A symbol never names code beyond its
/// function's end. Tables are built when an address first needs them.
class FunctionFinder {
 public:
  FunctionFinder(const ElfFile& file, const SymbolTable& symbols) : file_(file), symbols_(symbols) {}

  /// Of several equally public names for the function, `wanted` is chosen if it is one.
  [[nodiscard]] Function find(std::uint64_t address, std::string_view wanted = {});

  /// The source file's name for a static function that shares its name with another; otherwise empty.
  [[nodiscard]] std::string_view distinguishing_file(const Function& function);

 private:
  [[nodiscard]] Function named(std::uint64_t start, std::uint64_t address, std::string_view wanted) const;
  [[nodiscard]] Function with_unwind_data(const CodeRange& range, std::uint64_t address, std::string_view wanted);
  [[nodiscard]] Function without_unwind_data(std::uint64_t address, std::string_view wanted) const;

  const ElfFile& file_;
  const SymbolTable& symbols_;
  std::optional<DuplicateNames> duplicate_names_;
  std::optional<Plt> plt_;
  std::optional<UnwindRanges> ranges_;
  std::optional<std::unordered_map<std::uint64_t, std::string_view>> inferred_names_;
};

}  // namespace profrt::symbolize
