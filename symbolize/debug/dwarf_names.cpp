#include "symbolize/debug/dwarf_names.h"

#include <fmt/format.h>

#include "symbolize/demangle.h"
#include "symbolize/elf/bytes.h"

namespace profrt::symbolize {
namespace {

using namespace llvm::dwarf;

/// References in damaged DWARF can form a cycle.
constexpr int most_links = 8;

Language language_of(llvm::DWARFDie die) {
  const auto code = static_cast<SourceLanguage>(toUnsigned(die.getDwarfUnit()->getUnitDIE().find(DW_AT_language), 0));
  if (code == DW_LANG_Rust) return Language::rust;
  if (code == DW_LANG_D) return Language::d;
  const llvm::StringRef name = LanguageString(code);
  if (name.contains("Fortran")) return Language::fortran;
  if (name.contains("Ada")) return Language::ada;
  return name.contains("C_plus_plus") ? Language::cpp : Language::c_or_unknown;
}

/// GNAT's names have theirs in them.
bool needs_scopes(Language language) { return language != Language::c_or_unknown && language != Language::ada; }

bool is_type(Tag tag) {
  return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
         tag == DW_TAG_enumeration_type;
}

/// Empty if the DIE names none. LLVM's own look-up misses an index that is stored in the abbreviation, as gcc's often
/// is.
std::string declared_file(llvm::DWARFDie die) {
  const auto index = toUnsigned(die.find(DW_AT_decl_file));
  // A split unit's files are listed by its skeleton.
  llvm::DWARFUnit* const unit = index ? die.getDwarfUnit()->getLinkedUnit() : nullptr;
  const auto* const table = unit == nullptr ? nullptr : unit->getContext().getLineTableForUnit(unit);
  std::string file;
  if (table != nullptr) {
    table->getFileNameByIndex(*index, unit->getCompilationDir(),
                              llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, file);
  }
  return file;
}

void add_body(std::string_view scope, DwarfFrame& frame) {
  using enum DwarfFrame::Body;
  if (scope.starts_with("{async_fn#")) frame.bodies.push_back(async_function);
  if (scope.starts_with("{async_block#")) frame.bodies.push_back(async_block);
  if (scope.starts_with("{closure#") || scope.starts_with("{async_closure#")) frame.bodies.push_back(closure);
}

}  // namespace

llvm::DWARFDie DwarfNames::origin_of(llvm::DWARFDie die) const {
  const auto link = die.find({DW_AT_abstract_origin, DW_AT_specification});
  if (!link || link->getForm() == DW_FORM_ref_sup4 || link->getForm() == DW_FORM_ref_sup8) return {};
  if (link->getForm() != DW_FORM_GNU_ref_alt) return die.getAttributeValueAsReferencedDie(*link);
  return supplement_ == nullptr ? llvm::DWARFDie{} : supplement_->getDIEForOffset(link->getRawUValue());
}

std::string DwarfNames::text_of(llvm::DWARFDie die, Attribute attribute) const {
  const auto value = die.find(attribute);
  if (!value || value->getForm() != DW_FORM_GNU_strp_alt) return toStringRef(value).str();
  if (supplement_ == nullptr) return {};
  const llvm::StringRef strings = supplement_->getDWARFObj().getStrSection();
  return std::string(string_at({strings.data(), strings.size()}, value->getRawUValue()));
}

std::string DwarfNames::scopes_of(llvm::DWARFDie die, const DwarfFrame& function, int depth) const {
  const char* const separator = function.language == Language::d ? "." : "::";
  std::string scopes;
  for (llvm::DWARFDie scope = die.getParent(); scope; scope = scope.getParent()) {
    const Tag tag = scope.getTag();
    if (tag == DW_TAG_subprogram && depth < most_links) {
      const DwarfFrame outer = describe(scope, depth + 1);
      const std::string name = outer.qualified_name.empty() ? demangle(outer.linkage_name).name : outer.qualified_name;
      return name.empty() ? scopes : fmt::format("{}{}{}", name, separator, scopes);
    }
    if (tag != DW_TAG_namespace && tag != DW_TAG_module && !is_type(tag)) continue;
    std::string name = text_of(scope, DW_AT_name);
    if (name.empty() && tag == DW_TAG_namespace) name = "(anonymous namespace)";
    if (name.empty()) {
      // The line is all that tells two lambdas of one function apart.
      const std::uint64_t line = toUnsigned(scope.find(DW_AT_decl_line), function.function_line);
      name = function.qualified_name.starts_with("operator()") ? "{lambda" : "{unnamed";
      name += line == 0 ? "}" : fmt::format(":{}}}", line);
    }
    scopes.insert(0, name + separator);
  }
  return scopes;
}

DwarfFrame DwarfNames::describe(llvm::DWARFDie function, int depth) const {
  DwarfFrame frame;
  llvm::DWARFDie declaration = function;
  int links = 0;
  for (llvm::DWARFDie die = function; die && links < most_links; die = origin_of(die), ++links) {
    for (const Attribute attribute : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name}) {
      if (frame.linkage_name.empty()) frame.linkage_name = text_of(die, attribute);
    }
    if (frame.qualified_name.empty()) frame.qualified_name = text_of(die, DW_AT_name);
    // A definition leaves out whichever of the two it shares with its declaration.
    if (frame.function_file.empty()) frame.function_file = declared_file(die);
    if (frame.function_line == 0) frame.function_line = toUnsigned(die.find(DW_AT_decl_line), 0);
    // After link-time optimization only the origin's unit knows the language.
    if (const Language language = language_of(die); language != Language::c_or_unknown) frame.language = language;
    declaration = die;
  }
  if (frame.language == Language::rust) {
    add_body(frame.qualified_name, frame);
    for (llvm::DWARFDie scope = declaration.getParent(); scope; scope = scope.getParent())
      add_body(text_of(scope, DW_AT_name), frame);
  }
  const std::string_view linkage_name = frame.linkage_name;
  if (linkage_name.starts_with("_Z") || linkage_name.starts_with("_R") || linkage_name.starts_with("_D")) {
    frame.qualified_name.clear();
  } else if (const std::size_t suffix = frame.qualified_name.find("._omp_");
             frame.language == Language::fortran && suffix != std::string::npos) {
    // An OpenMP region is named after the symbol of the procedure that it is in.
    const std::string scopes = scopes_of(declaration, frame, depth);
    frame.qualified_name = scopes.empty() ? demangle(frame.qualified_name).name
                                          : scopes.substr(0, scopes.size() - 2) + frame.qualified_name.substr(suffix);
  } else if (!frame.qualified_name.empty() && needs_scopes(frame.language)) {
    frame.qualified_name.insert(0, scopes_of(declaration, frame, depth));
  }
  return frame;
}

}  // namespace profrt::symbolize
