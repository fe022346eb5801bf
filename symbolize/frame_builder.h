#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "symbolize/debug/dwarf.h"
#include "symbolize/elf/function_finder.h"
#include "symbolize/lean/source_map.h"
#include "symbolize/symbolizer.h"

namespace profrt::symbolize {

enum class Demangling : std::uint8_t { on, off };

/// Joins what symbols, DWARF and Lean's declarations say about the addresses of one module.
class FrameBuilder {
 public:
  FrameBuilder(const ElfFile& binary, const SymbolTable& symbols, std::filesystem::path loaded_from, Sysroot sysroot,
               Demangling demangling);

  [[nodiscard]] InlineChain build(std::uint64_t address, std::span<const DwarfFrame> dwarf);

 private:
  [[nodiscard]] SourceFrame real_frame(const Function& function, const DwarfFrame& dwarf);
  [[nodiscard]] SourceFrame dwarf_frame(const DwarfFrame& dwarf, std::uint64_t function_start);
  [[nodiscard]] const SourceFrame& symbol_frame(std::string_view symbol, std::uint64_t function_start);
  void place(SourceFrame& frame, std::string_view symbol, std::uint64_t function_start, const DwarfFrame& dwarf);
  [[nodiscard]] LeanDeclarations* lean();

  const ElfFile& binary_;
  const SymbolTable& symbols_;
  std::filesystem::path loaded_from_;
  Sysroot sysroot_;
  Demangling demangling_;
  FunctionFinder functions_;
  std::optional<bool> is_lean_;
  std::optional<LeanDeclarations> lean_;
  std::optional<LeanSourceMap> lean_sources_;
  std::map<std::string, SourceFrame, std::less<>> by_symbol_;
};

}  // namespace profrt::symbolize
