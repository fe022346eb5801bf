#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "symbolize/elf/symbol_table.h"
#include "symbolize/folders.h"
#include "symbolize/lean/ilean.h"
#include "symbolize/schemes/lean_name.h"

namespace profrt::symbolize {

/// Whether a module holds or calls Lean's runtime.
[[nodiscard]] bool is_lean_code(const SymbolTable& symbols);

struct Declaration {
  std::string file;
  std::uint32_t line = 0;
};

/// Finds where Lean functions are declared. A toolchain has thousands of `.ilean` files and a name does not say which
/// is its own, but a module's code lies in one piece around its initializer, whose symbol names the module.
class LeanDeclarations {
 public:
  LeanDeclarations(const SymbolTable& symbols, Paths roots) : symbols_(symbols), roots_(std::move(roots)) {}

  /// For a lambda or another auxiliary function, the declaration it came from; for a specialization, that of its site.
  [[nodiscard]] std::optional<Declaration> find(std::string_view symbol, std::uint64_t address);

  /// Whether `symbol` is spelled like Lean's, but is C that was linked into a Lean program.
  [[nodiscard]] bool is_foreign(std::string_view symbol, std::uint64_t address);

 private:
  struct Module {
    std::string source;
    DeclarationLines lines;
  };

  /// The modules whose initializers are the nearest after and before `address`; null where there is no `.ilean` file.
  [[nodiscard]] std::array<const Module*, 2> modules_around(std::uint64_t address);
  [[nodiscard]] const Module* load(LeanNameView name);

  const SymbolTable& symbols_;
  Paths roots_;
  std::map<std::string, std::optional<Module>> modules_;
};

}  // namespace profrt::symbolize
