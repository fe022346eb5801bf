#include "symbolize/frame_builder.h"

#include "symbolize/debug/source_terms.h"
#include "symbolize/demangle.h"
#include "symbolize/demanglers/cpp.h"
#include "symbolize/isolation.h"
#include "symbolize/lean/library_roots.h"
#include "symbolize/nameless.h"

namespace profrt::symbolize {
namespace {

bool has_name(const DwarfFrame& frame) { return !frame.linkage_name.empty() || !frame.qualified_name.empty(); }

void add_place(SourceFrame& frame, const DwarfFrame& dwarf) {
  if (frame.language == Language::c_or_unknown) frame.language = dwarf.language;
  frame.file = dwarf.file;
  frame.line = dwarf.line;
  frame.function_file = dwarf.function_file;
  frame.function_line = dwarf.function_line;
  put_in_source_terms(frame, dwarf);
}

/// gcc describes the `.part` of a split function as that function inlined into itself.
bool is_split_part(std::span<const DwarfFrame> dwarf) {
  return dwarf.size() > 1 && dwarf[0].linkage_name == dwarf[1].linkage_name &&
         dwarf[0].qualified_name == dwarf[1].qualified_name && dwarf[0].line == dwarf[0].function_line;
}

}  // namespace

FrameBuilder::FrameBuilder(const ElfFile& binary, const SymbolTable& symbols, std::filesystem::path loaded_from,
                           Sysroot sysroot, Demangling demangling)
    : binary_(binary),
      symbols_(symbols),
      loaded_from_(std::move(loaded_from)),
      sysroot_(std::move(sysroot)),
      demangling_(demangling),
      functions_(binary, symbols) {}

LeanDeclarations* FrameBuilder::lean() {
  if (!is_lean_) {
    is_lean_ = is_lean_code(symbols_);
    if (*is_lean_) lean_.emplace(symbols_, find_lean_library_roots(binary_, loaded_from_, sysroot_));
    if (*is_lean_) lean_sources_.emplace(*lean_, sysroot_);
  }
  return lean_ ? &*lean_ : nullptr;
}

const SourceFrame& FrameBuilder::symbol_frame(std::string_view symbol, std::uint64_t function_start) {
  if (const auto known = by_symbol_.find(symbol); known != by_symbol_.end()) return known->second;
  SourceFrame& frame = by_symbol_[std::string(symbol)];
  frame.name = frame.full_name = symbol.substr(0, longest_symbol);
  if (demangling_ == Demangling::off) return frame;

  // A symbol of a few hundred bytes can stand for gigabytes of text.
  allow_cpu_time(std::chrono::seconds(1));
  Demangled names = demangle(frame.name, LanguageHint::lean);
  allow_cpu_time(std::chrono::seconds(10));
  if (names.language == Language::lean && (lean() == nullptr || lean()->is_foreign(symbol, function_start))) {
    names = demangle(frame.name, LanguageHint::not_lean);
  }
  frame.name = std::move(names.name);
  frame.full_name = std::move(names.full_name);
  frame.language = names.language;
  if (const auto declaration = names.language == Language::lean ? lean()->find(symbol, function_start) : std::nullopt) {
    frame.file = frame.function_file = declaration->file;
    frame.line = frame.function_line = declaration->line;
    if (declaration->name != frame.name) frame.owner = declaration->name;
  }
  return frame;
}

SourceFrame FrameBuilder::dwarf_frame(const DwarfFrame& dwarf, std::uint64_t function_start) {
  if (dwarf.qualified_name.empty()) return symbol_frame(dwarf.linkage_name, function_start);
  if (dwarf.language == Language::c_or_unknown) return symbol_frame(dwarf.qualified_name, function_start);
  SourceFrame frame;
  frame.full_name = dwarf.qualified_name;
  frame.name = dwarf.language == Language::d ? frame.full_name : shorten_cpp(frame.full_name);
  return frame;
}

/// The symbol comes first, because DWARF knows `malloc` only as `__libc_malloc`.
SourceFrame FrameBuilder::real_frame(const Function& function, const DwarfFrame& dwarf) {
  if (function.symbol.empty()) {
    return has_name(dwarf) ? dwarf_frame(dwarf, function.start) : nameless_frame(loaded_from_, function.start);
  }
  SourceFrame frame = symbol_frame(function.symbol, function.start);
  if (function.stub != Stub::none) {
    const char* const suffix = function.stub == Stub::plt ? "@plt" : "@veneer";
    frame.name += suffix;
    frame.full_name += suffix;
  }
  return frame;
}

void FrameBuilder::place(SourceFrame& frame, std::string_view symbol, std::uint64_t function_start,
                         const DwarfFrame& dwarf) {
  // The DWARF of a Lean function describes generated C, which says less than the declaration's line does.
  if (frame.file.empty()) return add_place(frame, dwarf);
  lean_sources_->refine(frame, symbol, function_start, dwarf);
}

InlineChain FrameBuilder::build(std::uint64_t address, std::span<const DwarfFrame> dwarf) {
  static const DwarfFrame unknown;
  if (is_split_part(dwarf)) dwarf = dwarf.subspan(1);
  const DwarfFrame& outer = dwarf.empty() ? unknown : dwarf.front();
  const Function function =
      functions_.find(address, outer.linkage_name.empty() ? outer.qualified_name : outer.linkage_name);

  InlineChain chain{real_frame(function, outer)};
  place(chain.back(), function.symbol.empty() ? outer.linkage_name : function.symbol, function.start, outer);
  if (chain.back().function_file.empty() && chain.back().language != Language::lean)
    chain.back().function_file = functions_.distinguishing_file(function);
  for (std::size_t i = 1; i < dwarf.size(); ++i) {
    if (!has_name(dwarf[i])) continue;
    SourceFrame& frame = chain.emplace_back(dwarf_frame(dwarf[i], function.start));
    place(frame, dwarf[i].linkage_name.empty() ? dwarf[i].qualified_name : dwarf[i].linkage_name, function.start,
          dwarf[i]);
    frame.inlined = true;
  }
  if (functions_.follows_atomic_count(address) && lean() != nullptr) {
    for (SourceFrame& frame : chain) frame.role = InstructionRole::after_atomic_count;
  }
  return chain;
}

}  // namespace profrt::symbolize
