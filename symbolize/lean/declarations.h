#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "symbolize/demanglers/lean_name.h"
#include "symbolize/elf/symbol_table.h"
#include "symbolize/folders.h"
#include "symbolize/lean/ilean.h"

namespace profrt::symbolize {

/// Whether a module holds or calls Lean's runtime.
[[nodiscard]] bool is_lean_code(const SymbolTable& symbols);

struct Declaration {
  std::string file;
  std::uint32_t line = 0;
  std::string name;            ///< As its source has it.
  std::uint64_t built_ns = 0;  ///< When its module was compiled.
  std::size_t copies = 0;      ///< How many of a specialization's functions come before it in the chain.
};

/// Finds where Lean functions are declared. A toolchain has thousands of `.ilean` files and a name does not say which
/// is its own, but a module's code lies in one piece around its initializer, whose symbol names the module.
class LeanDeclarations {
  struct Module;

 public:
  /// The modules that the code at some address may belong to.
  using Neighbours = std::vector<const Module*>;

  LeanDeclarations(const SymbolTable& symbols, Paths roots) : symbols_(symbols), roots_(std::move(roots)) {}

  /// For a lambda or another auxiliary function, the declaration it came from. For a specialization, the user's
  /// function that it is a copy of, or of a part of; failing that its site, since a library's loop is mostly the body
  /// given there.
  [[nodiscard]] std::optional<Declaration> find(std::string_view symbol, std::uint64_t address);

  /// The same for many functions of one module.
  [[nodiscard]] Neighbours neighbours_of(std::uint64_t address);
  [[nodiscard]] std::optional<Declaration> find(LeanNameView name, const Neighbours& neighbours);

  /// Where Lake has the C of the module at `address`. Empty for the toolchain's.
  [[nodiscard]] std::filesystem::path generated_c_of(std::uint64_t address);

  struct Files {
    std::filesystem::path source;
    std::filesystem::path generated_c;
  };
  [[nodiscard]] std::vector<Files> users_files();

  /// All that the user's modules declare.
  [[nodiscard]] std::vector<std::string> users_names();

  /// Whether `symbol` is spelled like Lean's, but is C that was linked into a Lean program.
  [[nodiscard]] bool is_foreign(std::string_view symbol, std::uint64_t address);

 private:
  struct Module {
    std::string source;
    Ilean declared;
    std::filesystem::path generated_c;
    std::uint64_t built_ns = 0;
  };

  /// The names in the nearest initializers after and before `address`.
  [[nodiscard]] std::vector<LeanName> initializers_around(std::uint64_t address) const;

  /// Null if none of `roots` has its `.ilean` file.
  [[nodiscard]] const Module* load(LeanNameView name, const Paths& roots);
  [[nodiscard]] const Module* module_of(const LeanName& initializer, const Paths& roots);

  /// The binary's modules that are neither the toolchain's nor those of a package that Lake fetched.
  [[nodiscard]] const std::vector<const Module*>& users_modules();

  /// Looks for `name`, and then for each name that it is inside.
  [[nodiscard]] static std::optional<Declaration> find_in(std::span<const Module* const> modules, LeanNameView name);

  const SymbolTable& symbols_;
  Paths roots_;
  std::map<std::filesystem::path, std::optional<Module>> modules_;  ///< By `.ilean` file.
  std::optional<std::vector<const Module*>> users_modules_;
};

}  // namespace profrt::symbolize
