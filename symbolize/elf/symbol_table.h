#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "symbolize/elf/elf_file.h"

namespace profrt::symbolize {

struct Symbol {
  std::uint64_t address = 0;
  std::uint64_t size = 0;        ///< 0 if the assembly source did not say.
  const char* text = "";         ///< Not measured until it is needed: a large program has 50 MB of names.
  const char* source_file = "";  ///< Only of a static function or a clone, and only if the table tells.
  std::uint8_t binding = STB_LOCAL;
  std::uint8_t type = STT_FUNC;
  bool old_version = false;  ///< Kept only for programs that were linked long ago.

  /// Without `@VERSION`.
  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] std::uint64_t end() const { return address + size; }
};

/// Whether a programmer is more likely to know `a` than `b`, another name of the same code.
[[nodiscard]] bool is_more_public(const Symbol& a, const Symbol& b);

/// The same, with ties broken so that the choice is repeatable.
[[nodiscard]] bool is_preferred(const Symbol& a, const Symbol& b);

/// The code symbols of one module, from all the files that describe it. Those files must outlive it.
class SymbolTable {
 public:
  explicit SymbolTable(std::span<const ElfFile* const> files);

  /// In order of address.
  [[nodiscard]] std::span<const Symbol> all() const { return symbols_; }

  /// Local functions are listed too, not only exported ones.
  [[nodiscard]] bool is_full() const { return is_full_; }

  [[nodiscard]] std::span<const Symbol> starting_at(std::uint64_t address) const;

  /// The symbols at the highest start that is not above `address`.
  [[nodiscard]] std::span<const Symbol> preceding(std::uint64_t address) const;

  /// The innermost symbol whose size reaches over `address`, or null.
  [[nodiscard]] const Symbol* covering(std::uint64_t address) const;

  /// The highest end of the symbols that start at or below `address`.
  [[nodiscard]] std::uint64_t reach(std::uint64_t address) const;

  /// Whether a symbol whose name ends in `name` is defined or imported.
  [[nodiscard]] bool mentions(std::string_view name) const;

 private:
  void add(const ElfFile& file, const SymbolSection& table);
  [[nodiscard]] std::size_t count_up_to(std::uint64_t address) const;

  std::vector<Symbol> symbols_;
  std::vector<std::uint64_t> reach_;
  std::vector<std::string_view> name_tables_;
  bool is_full_ = false;
};

}  // namespace profrt::symbolize
