#include "report/text/call_names.h"

#include <vector>

namespace profrt::text {
namespace {

/// The first place at or after `from` where `wanted` starts outside all angle brackets.
std::size_t find_outside(std::string_view text, std::string_view wanted, std::size_t from = 0) {
  int depth = 0;
  for (std::size_t i = from; i < text.size(); ++i) {
    if (depth == 0 && text.substr(i).starts_with(wanted)) return i;
    if (text[i] == '<') ++depth;
    if (text[i] == '>' && depth > 0 && text[i - 1] != '-') --depth;
  }
  return text.size();
}

std::vector<std::string_view> parts_of(std::string_view path) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start < path.size();) {
    // An operator's own angle brackets need not match.
    const bool is_operator = path.substr(start).starts_with("operator");
    const std::size_t end = is_operator ? path.size() : find_outside(path, "::", start);
    const std::string_view part = path.substr(start, end - start);
    parts.push_back(is_operator || part.starts_with('<') ? part : part.substr(0, part.find('<')));
    start = end + 2;
  }
  return parts;
}

/// Of Rust's `<Type>`, `<Type as Trait>`, `<impl Type>` and `<impl Trait for Type>`.
std::string_view type_in(std::string_view part) {
  part = part.substr(1, part.size() - 2);
  if (part.starts_with("impl ")) {
    const std::size_t place = find_outside(part, " for ");
    part.remove_prefix(place < part.size() ? place + 5 : 5);
  }
  part = part.substr(0, find_outside(part, " as "));
  if (part.starts_with('[') || part.starts_with('(')) return part.starts_with('[') ? "slice" : "tuple";
  const std::vector<std::string_view> parts = parts_of(part);
  return parts.empty() ? part : parts.back();
}

}  // namespace

std::string call_name(std::string_view name) {
  std::vector<std::string_view> parts = parts_of(name);
  // Rust's `f::<T>`.
  if (parts.size() > 2 && parts.back().starts_with('<')) parts.pop_back();
  if (parts.size() < 2) return std::string(name);
  const std::string_view scope = parts[parts.size() - 2];
  const bool is_type = scope.starts_with('<') && scope.ends_with('>');
  return std::string(is_type ? type_in(scope) : scope).append("::").append(parts.back());
}

}  // namespace profrt::text
