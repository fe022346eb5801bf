// GNAT's `geo__mesh__area__2` is the second geo.mesh.area. Identifiers are in lower case, and capitals are markers.

#include <array>
#include <utility>

#include "symbolize/demanglers/characters.h"
#include "symbolize/demanglers/demanglers.h"

namespace profrt::symbolize {
namespace {

using Spelling = std::pair<std::string_view, std::string_view>;

constexpr auto operators = std::to_array<Spelling>({{"Oabs", "abs"},
                                                    {"Oadd", "+"},
                                                    {"Oand", "and"},
                                                    {"Oconcat", "&"},
                                                    {"Odivide", "/"},
                                                    {"Oeq", "="},
                                                    {"Oexpon", "**"},
                                                    {"Oge", ">="},
                                                    {"Ogt", ">"},
                                                    {"Ole", "<="},
                                                    {"Olt", "<"},
                                                    {"Omod", "mod"},
                                                    {"Omultiply", "*"},
                                                    {"One", "/="},
                                                    {"Onot", "not"},
                                                    {"Oor", "or"},
                                                    {"Orem", "rem"},
                                                    {"Osubtract", "-"},
                                                    {"Oxor", "xor"}});

/// Elaboration code, a task's body, and the scope of a task or of a protected object.
constexpr auto endings = std::to_array<Spelling>(
    {{"___elabb", "'Elab_Body"}, {"___elabs", "'Elab_Spec"}, {"TKB", ""}, {"TK", ""}, {"PT", ""}});

std::string decode_part(std::string_view part) {
  // `X`, and a letter for each level, marks what is declared in a package's body.
  if (const std::size_t x = part.find_last_not_of("bn"); x != 0 && x < part.size() && part[x] == 'X')
    part = part.substr(0, x);
  for (const auto& [code, text] : operators) {
    if (part == code) return '"' + std::string(text) + '"';
  }
  for (const auto& [code, text] : endings) {
    if (part.ends_with(code)) return std::string(part.substr(0, part.size() - code.size())) + std::string(text);
  }
  return std::string(part);
}

}  // namespace

Demangled decode_ada(std::string_view name) {
  Demangled result{{}, {}, Language::ada};
  while (!name.empty()) {
    // Three underscores start a suffix, not a scope.
    std::size_t end = name.find("__");
    while (end < name.size() && name.substr(end).starts_with("___")) end = name.find("__", end + 3);
    const std::string part = decode_part(name.substr(0, end));
    name.remove_prefix(end < name.size() ? end + 2 : name.size());
    if (is_number(part)) {
      result.full_name += '#' + part;
    } else if (!is_numbered(part, "B_")) {  // A block with no name.
      for (std::string* text : {&result.name, &result.full_name}) *text += (text->empty() ? "" : ".") + part;
    }
  }
  return result;
}

}  // namespace profrt::symbolize
