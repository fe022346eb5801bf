#include "runtime/lean/checker/syntax.h"

#include <algorithm>

namespace profrt::lean {
namespace {

// The constructors of Syntax, Name and SourceInfo.
constexpr std::uint8_t node = 1, atom = 2, identifier = 3;
constexpr std::uint8_t string_name = 1;
constexpr std::uint8_t original = 0;

/// Deep enough for a declaration in a `mutual` block under two commands that end in `in`.
constexpr int deepest = 7;

std::span<Object*> children(Object* syntax) noexcept { return elements(field(syntax, node, 2)); }

std::string_view last_component(Object* name) noexcept { return text(field(name, string_name, 1)); }
std::string_view kind_of(Object* syntax) noexcept { return last_component(field(syntax, node, 1)); }

/// Returns whether it starts with `_root_`, which is left out.
bool append_name(Object* name, NameText& out) noexcept {
  if (!has_tag(name, Tag{string_name})) return false;
  const std::size_t size = out.view().size();
  const bool is_rooted = append_name(field(name, string_name, 0), out);
  if (out.view().size() == size && last_component(name) == "_root_") return true;
  out << (out.view().size() != size ? "." : "") << last_component(name);
  return is_rooted;
}

}  // namespace

bool is_end_of_input(Object* command) noexcept { return kind_of(command) == "eoi"; }

Token SourceFile::token_of(Object* leaf) const noexcept {
  Object* const info = has_tag(leaf, Tag{atom}) ? field(leaf, atom, 0) : field(leaf, identifier, 0);
  const Object* const position = field(info, original, 1);
  // A tactic may parse a text of its own.
  const std::string_view source = text(field(field(info, original, 0), 0, 0));
  if (!is_scalar(position) || source.size() != size_) return {};
  const auto next_line = std::ranges::upper_bound(line_starts_, unbox(position), {}, unbox);
  return {text(field(leaf, atom, 1)), static_cast<std::size_t>(next_line - line_starts_.begin())};
}

Token SourceFile::keyword_of_tactic(Object* tactic) const noexcept {
  if (kind_of(tactic) == "null") return {};
  for (Object* const child : children(tactic)) {
    if (has_tag(child, Tag{atom})) return token_of(child);
  }
  return {};
}

Token SourceFile::keyword_of_command(Object* syntax, int depth) const noexcept {
  const std::string_view kind = kind_of(syntax);
  if (kind.empty()) return token_of(syntax);
  if (depth == deepest || kind == "declModifiers" || kind == "docComment" || kind == "attributes" || kind == "attrKind")
    return {};
  if (kind == "in" && !children(syntax).empty()) return keyword_of_command(children(syntax).back(), depth);
  for (Object* const child : children(syntax)) {
    if (const Token token = keyword_of_command(child, depth + 1); token.line != 0) return token;
  }
  return {};
}

/// Returns the line of the first.
std::size_t SourceFile::add_declared_names(Object* syntax, Object* current_namespace, int depth,
                                           NameText& names) const noexcept {
  const std::string_view kind = kind_of(syntax);
  if (kind == "declId" && !children(syntax).empty()) {
    NameText own;
    const bool is_rooted = append_name(field(children(syntax).front(), identifier, 2), own);
    if (own.view().empty()) return 0;
    if (!names.view().empty()) names << ", ";
    if (!is_rooted && !is_scalar(current_namespace)) {
      append_name(current_namespace, names);
      names << ".";
    }
    names << own.view();
    return token_of(children(syntax).front()).line;
  }
  if (depth == deepest || kind == "quot" || kind == "dynamicQuot") return 0;
  std::size_t first = 0;
  for (Object* const child : children(syntax)) {
    const std::size_t line = add_declared_names(child, current_namespace, depth + (kind == "in" ? 0 : 1), names);
    if (first == 0) first = line;
  }
  return first;
}

std::size_t SourceFile::describe_command(Object* command, Object* current_namespace, NameText& name) const noexcept {
  if (const std::size_t line = add_declared_names(command, current_namespace, 0, name)) return line;
  const Token keyword = keyword_of_command(command, 0);
  name.clear();
  name << (keyword.text.empty() ? "command" : keyword.text) << " (line " << keyword.line << ")";
  return keyword.line;
}

}  // namespace profrt::lean
