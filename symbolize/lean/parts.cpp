#include "symbolize/lean/parts.h"

#include <algorithm>

namespace profrt::symbolize {
namespace {

using Kind = CompiledPart::Kind;

std::string stem_of(LeanName name) {
  std::erase_if(name, [](const LeanComponent& part) {
    return part.text.starts_with("_boxed") || part.text == "_redArg" || part.text == "_rarg";
  });
  return to_string(name);
}

/// In a monad that is not known, each step of a `do` block is a lambda that no word stands for.
bool continues_a_do_block(const CFunction* function) {
  return std::ranges::any_of(function->statements, [](const CStatement& statement) {
    if (!statement.callee.starts_with("lean_apply_") || statement.arguments.empty()) return false;
    // It applies `toBind` or `toPure`. Older releases keep no names.
    return source_name_of(statement.arguments.front()).starts_with("to") ||
           statement.arguments.front().starts_with("x_");
  });
}

}  // namespace

Parts::Parts(const SourceWords& words, std::span<const NamedFunction> functions) : words_(words) {
  for (const NamedFunction& function : functions) add(function);
  gather_evidence();
  for (auto& [name, part] : parts_) place_loop(part);
  // Each round settles one level of nested loops.
  for (int round = 0; round < 4; ++round) {
    for (auto& [name, part] : parts_) eliminate(part);
  }
  for (auto& [name, part] : parts_) place_lambda(part);
}

const Part* Parts::of(std::string_view symbol) const {
  const auto found = by_symbol_.find(symbol);
  return found != by_symbol_.end() ? found->second : nullptr;
}

void Parts::add(const NamedFunction& function) {
  Part& part = parts_[stem_of(function.name)];
  part.functions.push_back(function.code);
  by_symbol_[function.code->symbol] = &part;
  if (is_lambda(function.name)) {
    part.kind = Kind::lambda;
    return;
  }
  for (const LeanName& copied : function.copied) {
    part.kind = Kind::loop;
    part.spelling = spelling_of_function(copied);
    if (!words_.constructs(part.spelling).empty()) break;
  }
}

void Parts::gather_evidence() {
  std::map<Signature, std::size_t> counts;
  std::vector<std::pair<Part*, Signature>> seen;
  for (const auto& [symbol, part] : by_symbol_) {
    const CFunction& function = **std::ranges::find(part->functions, symbol, &CFunction::symbol);
    const std::vector<Signatures> signatures = signatures_of(function);
    for (std::size_t i = 0; i < signatures.size(); ++i) {
      const std::string_view callee = function.statements[i].callee;
      if (const Part* const other = of(callee)) {
        if (other != part && other->kind == Kind::loop) part->inner_loops.push_back(other);
        continue;
      }
      for (const Signature& signature : signatures[i]) {
        ++counts[signature];
        // The library's part of a loop does arithmetic too, but not with the source's literals.
        if (!signature.number.empty() || !callee.starts_with("lean_")) seen.emplace_back(part, signature);
      }
    }
  }
  for (const auto& [part, signature] : seen) {
    const std::multiset<std::uint32_t> lines = words_.matches(signature);
    if (counts[signature] <= lines.size()) part->evidence.emplace_back(lines.begin(), lines.end());
  }
}

std::vector<Construct> Parts::fitting(const Part& part, std::vector<Construct> constructs) const {
  std::erase_if(constructs, [&](const Construct& construct) {
    const Lines own = words_.lines_of(construct);
    return std::ranges::any_of(part.evidence, [&](const Lines& lines) {
      return std::ranges::none_of(lines, [&](std::uint32_t line) { return own.contains(line); });
    });
  });
  std::ranges::sort(constructs, {}, &Construct::token);
  return constructs;
}

/// How many more functions than words have that spelling.
std::ptrdiff_t Parts::surplus_of(const Spelling& spelling) const {
  const auto is_alike = [&](const auto& entry) {
    return entry.second.kind == Kind::loop && entry.second.spelling == spelling;
  };
  return std::ranges::count_if(parts_, is_alike) - std::ssize(words_.constructs(spelling));
}

/// A library's function may be built on another, as `find?` is on a `for` loop. So its name counts only where each
/// function of that name has a word of its own, and the evidence agrees.
void Parts::place_loop(Part& part) const {
  if (part.kind != Kind::loop) return;
  std::vector<Construct> named = words_.constructs(part.spelling);
  if (named.empty() && part.evidence.empty() && part.inner_loops.empty()) return;
  // A function that is given no lambda may be in many parts, but none has a line.
  const bool has_code = std::ranges::any_of(named, [&](const Construct& each) { return words_.holds_code(each); });
  if (surplus_of(part.spelling) <= 0 || !has_code) part.constructs = fitting(part, named);
  if (!part.constructs.empty()) return;
  std::erase_if(named, [&](const Construct& each) { return words_.holds_code(each); });
  named.insert(named.end(), words_.constructs_with_code().begin(), words_.constructs_with_code().end());
  part.constructs = fitting(part, named);
}

void Parts::eliminate(Part& part) const {
  if (part.kind != Kind::loop || part.constructs.size() < 2) return;
  // One loop may become several functions, and equal loops one.
  const bool is_one_to_one = surplus_of(part.spelling) == 0;
  std::vector<Construct> left = part.constructs;
  std::erase_if(left, [&](const Construct& construct) {
    const auto has_taken_it = [&](const auto& entry) {
      const Part& other = entry.second;
      return other.spelling == part.spelling && other.is_placed() && other.constructs[0].token == construct.token;
    };
    const Lines own = words_.lines_of(construct);
    const auto is_outside = [&](const Part* inner) {
      return !inner->constructs.empty() && std::ranges::none_of(inner->constructs, [&](const Construct& each) {
        return own.contains(each.extent.first) &&
               (each.token != construct.token || !is_one_to_one || inner->spelling != part.spelling);
      });
    };
    return (is_one_to_one && std::ranges::any_of(parts_, has_taken_it)) ||
           std::ranges::any_of(part.inner_loops, is_outside);
  });
  if (!left.empty()) part.constructs = std::move(left);
}

void Parts::place_lambda(Part& part) const {
  if (part.kind != Kind::lambda || std::ranges::any_of(part.functions, continues_a_do_block)) return;
  for (const Part* const inner : part.inner_loops) {
    if (inner->is_placed()) part.evidence.push_back({inner->constructs[0].extent.first});
  }
  if (!part.evidence.empty()) part.constructs = fitting(part, words_.constructs(lambda_spelling));
}

}  // namespace profrt::symbolize
