#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "symbolize/debug/dwarf.h"
#include "symbolize/lean/declarations.h"
#include "symbolize/lean/definition_map.h"
#include "symbolize/symbolizer.h"

namespace profrt::symbolize {

/// Gives the frames of compiled Lean the names and lines of the source, where that and the generated C are at hand.
class LeanSourceMap {
 public:
  LeanSourceMap(LeanDeclarations& declarations, Sysroot sysroot)
      : declarations_(declarations), sysroot_(std::move(sysroot)) {}

  /// `frame` has the name of `symbol` and the line of its declaration. `dwarf` may be empty.
  void refine(SourceFrame& frame, std::string_view symbol, std::uint64_t address, const DwarfFrame& dwarf);

 private:
  struct Source {
    MappedFile file;
    std::vector<LeanToken> tokens;
  };

  /// The functions that one definition, or one specialization of it, became.
  struct Definition {
    Declaration declaration;
    std::string site;  ///< Empty unless it is a specialization.
    std::vector<NamedFunction> functions = {};
    std::optional<std::map<std::string_view, CompiledPart>> parts = {};
  };

  struct GeneratedFile {
    MappedFile file;
    std::vector<CFunction> functions;
    std::set<std::string> inlined;
    std::map<std::pair<std::string, std::string>, Definition> definitions;
    std::map<std::string_view, std::pair<Definition*, const CFunction*>> by_symbol;
    std::set<std::string_view> reused;  ///< Loops that another definition also runs.
  };

  [[nodiscard]] GeneratedFile& generated(const std::filesystem::path& path, std::uint64_t address);
  void find_reused_loops(GeneratedFile& file);
  [[nodiscard]] LeanTokens body_of(const Declaration& declaration);
  [[nodiscard]] const CompiledPart* part_of(const GeneratedFile& file, Definition& definition, std::string_view symbol);

  LeanDeclarations& declarations_;
  Sysroot sysroot_;
  std::map<std::filesystem::path, GeneratedFile> generated_;
  std::map<std::string, Source> sources_;
  /// For each specialization, the user's modules whose C declares it.
  std::optional<std::multimap<std::string, LeanDeclarations::Files, std::less<>>> users_of_;
  std::map<std::string, std::filesystem::path, std::less<>> generated_paths_;  ///< By symbol.
};

}  // namespace profrt::symbolize
