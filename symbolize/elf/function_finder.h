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

/// Code that a linker put between a call and its target.
enum class Stub : std::uint8_t { none, plt, veneer };

struct Function {
  std::uint64_t start = 0;
  std::string_view symbol;  ///< Empty if it has no name. A stub has that of its target.
  Stub stub = Stub::none;
};

/// Finds the function around an address from symbols, the PLT and unwind data. A symbol never names code beyond its
/// function's end. Tables are built when an address first needs them.
class FunctionFinder {
 public:
  FunctionFinder(const ElfFile& file, const SymbolTable& symbols)
      : file_(file), symbols_(symbols), cpu_(instruction_set_of(file.header().e_machine)) {}

  /// Of several equally public names for the function, `wanted` is chosen if it is one.
  [[nodiscard]] Function find(std::uint64_t address, std::string_view wanted = {});

  /// The source file's name for a static function that shares its name with another; otherwise empty.
  [[nodiscard]] std::string_view distinguishing_file(const Function& function);

  /// Whether a sample at `address` was held up by an atomic change of a 32-bit count.
  [[nodiscard]] bool follows_atomic_count(std::uint64_t address) const;

 private:
  [[nodiscard]] std::optional<Function> plt_stub_at(std::uint64_t address);
  [[nodiscard]] std::optional<Function> signal_return_at(std::uint64_t start) const;
  [[nodiscard]] std::optional<Function> unnamed_veneer_at(Code gap, std::uint64_t address);
  [[nodiscard]] Function named(std::uint64_t start, std::uint64_t address, std::string_view wanted) const;
  [[nodiscard]] Function with_unwind_data(const CodeRange& range, std::uint64_t address, std::string_view wanted);
  [[nodiscard]] Function without_unwind_data(std::uint64_t address, std::string_view wanted);

  const ElfFile& file_;
  const SymbolTable& symbols_;
  const InstructionSet* cpu_;  ///< Null for an export list, and for an unknown CPU.
  std::optional<DuplicateNames> duplicate_names_;
  std::optional<Plt> plt_;
  std::optional<UnwindRanges> ranges_;
  std::optional<std::unordered_map<std::uint64_t, std::string_view>> inferred_names_;
};

}  // namespace profrt::symbolize
