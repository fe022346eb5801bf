#include "symbolize/lean/signatures.h"

#include <algorithm>
#include <map>

namespace profrt::symbolize {
namespace {

Signatures signatures_of(const CStatement& statement, const std::map<std::string_view, std::string>& numbers) {
  if (statement.callee == "lean_cstr_to_nat") return {{{std::string(statement.number)}}};
  const auto name = parse_lean_symbol(statement.callee);
  if (name && is_lambda(*name)) return {};
  const Spelling spelling =
      name ? spelling_of_function(specialization_chain(*name).front()) : spelling_of_primitive(statement.callee);
  if (spelling.empty()) return {};
  Signatures signatures;
  for (const std::string_view argument : statement.arguments) {
    if (const auto number = numbers.find(argument); number != numbers.end())
      signatures.push_back({spelling, number->second});
  }
  if (const std::string_view variable = source_name_of(statement.target); !variable.empty())
    signatures.push_back({spelling, "", std::string(variable)});
  signatures.push_back({spelling});
  return signatures;
}

}  // namespace

bool is_lambda(LeanNameView name) {
  return std::ranges::any_of(
      name, [](const LeanComponent& part) { return part.text.starts_with("_lam") || part.text.starts_with("_elam"); });
}

std::vector<Signatures> signatures_of(const CFunction& function) {
  std::map<std::string_view, std::string> numbers;
  for (const CStatement& statement : function.statements) {
    // 0 and 1 are everywhere, and a literal with a name may be used far from where it stands.
    const bool is_telling = statement.number.size() > 1 || statement.number > "1";
    if (is_telling && source_name_of(statement.target).empty()) numbers[statement.target] = statement.number;
  }
  std::vector<Signatures> all;
  all.reserve(function.statements.size());
  for (const CStatement& statement : function.statements) all.push_back(signatures_of(statement, numbers));
  return all;
}

}  // namespace profrt::symbolize
