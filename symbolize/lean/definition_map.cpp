#include "symbolize/lean/definition_map.h"

#include <algorithm>
#include <iterator>

#include "symbolize/lean/source_words.h"

namespace profrt::symbolize {
namespace {

using Kind = CompiledPart::Kind;

/// A function with its wrappers, which only pass their arguments on.
struct Part {
  Kind kind = Kind::definition;
  std::vector<const CFunction*> functions;
  Spelling spelling;
  std::vector<Construct> constructs;  ///< Those of the source that it may be.
  std::vector<Part*> callees;
  bool has_evidence = false;

  [[nodiscard]] bool is_placed() const { return constructs.size() == 1; }
};

bool is_lambda_mark(const LeanComponent& part) {
  return part.text.starts_with("_lam") || part.text.starts_with("_elam");
}

std::string stem_of(LeanName name) {
  std::erase_if(name, [](const LeanComponent& part) {
    return part.text.starts_with("_boxed") || part.text == "_redArg" || part.text == "_rarg";
  });
  return to_string(name);
}

/// From the one that says most to the one that says least.
std::vector<Signature> signatures_of(const CStatement& statement,
                                     const std::map<std::string_view, std::string>& numbers) {
  if (statement.callee == "lean_cstr_to_nat") return {{{std::string(statement.number)}}};
  const auto name = parse_lean_symbol(statement.callee);
  if (name && std::ranges::any_of(*name, is_lambda_mark)) return {};
  const Spelling spelling =
      name ? spelling_of_function(specialization_chain(*name).front()) : spelling_of_primitive(statement.callee);
  if (spelling.empty()) return {};
  std::vector<Signature> signatures;
  if (const std::string_view variable = source_name_of(statement.target); !variable.empty())
    signatures.push_back({spelling, "", std::string(variable)});
  for (const std::string_view argument : statement.arguments) {
    if (const auto number = numbers.find(argument); number != numbers.end())
      signatures.push_back({spelling, number->second});
  }
  signatures.push_back({spelling});
  return signatures;
}

class Mapper {
 public:
  Mapper(LeanTokens body, std::span<const NamedFunction> functions, const std::set<std::string>& inlined)
      : words_(body, inlined) {
    for (const NamedFunction& function : functions) add(function);
    for (auto& [stem, part] : parts_) narrow_by_statements(part);
    // Each round settles one level of nested loops.
    for (int round = 0; round < 4; ++round) {
      for (auto& [stem, part] : parts_) narrow_by_other_parts(part);
    }
  }

  std::map<std::string_view, CompiledPart> result() {
    std::map<std::string_view, CompiledPart> all;
    for (const auto& [stem, part] : parts_) {
      const Lines region = region_of(part);
      for (const CFunction* const function : part.functions) {
        CompiledPart& compiled = all[function->symbol] = describe(part, region);
        if (compiled.kind != Kind::library) place_statements(part, *function, region, compiled);
      }
    }
    return all;
  }

 private:
  void add(const NamedFunction& function) {
    Part& part = parts_[stem_of(function.name)];
    part.functions.push_back(function.code);
    by_symbol_[function.code->symbol] = &part;
    // 0 and 1 are everywhere, and a named literal may be used far from where it stands.
    for (const CStatement& statement : function.code->statements) {
      if (statement.number.size() > 1 || statement.number > "1") {
        if (source_name_of(statement.target).empty()) numbers_[function.code][statement.target] = statement.number;
      }
    }
    if (part.functions.size() > 1) return;
    if (std::ranges::any_of(function.name, is_lambda_mark)) {
      part.kind = Kind::lambda;
      part.constructs = words_.constructs(lambda_spelling);
      return;
    }
    for (const LeanName& copied : function.copied) {
      part.kind = Kind::loop;
      part.spelling = spelling_of_function(copied);
      part.constructs = words_.constructs(part.spelling);
      if (!part.constructs.empty()) break;
    }
  }

  /// A line in the body of an inner loop belongs to that loop's function.
  [[nodiscard]] bool owns(const Construct& construct, std::uint32_t line) const {
    const auto is_inner = [&](const Construct& loop) {
      return loop.token > construct.token && construct.extent.contains(loop.extent.first) &&
             loop.extent.contains(line) && line != loop.extent.first;
    };
    return construct.extent.contains(line) && std::ranges::none_of(loops_, is_inner);
  }

  void narrow_by_statements(Part& part) {
    std::vector<Construct> left = part.constructs;
    for (const CFunction* const function : part.functions) {
      for (const CStatement& statement : function->statements) {
        if (const auto callee = by_symbol_.find(statement.callee); callee != by_symbol_.end()) {
          if (callee->second != &part && callee->second->kind == Kind::loop) part.callees.push_back(callee->second);
          continue;
        }
        for (const Signature& signature : signatures_of(statement, numbers_[function])) {
          // The library's part of a loop does arithmetic too, but not with the source's literals.
          if (signature.number.empty() && statement.callee.starts_with("lean_")) continue;
          std::multiset<std::uint32_t> lines = words_.matches(signature);
          if (lines.empty()) continue;
          part.has_evidence = true;
          lines.insert(words_.inlining_lines().begin(), words_.inlining_lines().end());
          std::erase_if(left, [&](const Construct& construct) {
            return std::ranges::none_of(lines, [&](std::uint32_t line) { return owns(construct, line); });
          });
        }
      }
    }
    // If the evidence contradicts itself, some of it is from inlined code.
    if (!left.empty() || part.kind == Kind::lambda) part.constructs = std::move(left);
    if (part.kind == Kind::lambda && (!part.has_evidence || continues_a_do_block(part))) part.constructs.clear();
  }

  /// In a monad that is not known, each step of a `do` block is a lambda that no word stands for.
  static bool continues_a_do_block(const Part& part) {
    return std::ranges::any_of(part.functions, [](const CFunction* function) {
      return std::ranges::any_of(function->statements, [](const CStatement& statement) {
        return statement.callee.starts_with("lean_apply_") && !statement.arguments.empty() &&
               (source_name_of(statement.arguments.front()).starts_with("to") ||
                !statement.arguments.front().starts_with("v_"));
      });
    });
  }

  void narrow_by_other_parts(Part& part) {
    if (part.kind != Kind::loop || part.is_placed()) return;
    std::set<std::size_t> taken;
    std::size_t rivals = 0;
    for (const auto& [stem, other] : parts_) {
      if (other.kind != Kind::loop || other.spelling != part.spelling) continue;
      ++rivals;
      if (other.is_placed()) taken.insert(other.constructs.front().token);
    }
    // One loop may become several functions, and equal loops one.
    const bool is_one_to_one = rivals == words_.constructs(part.spelling).size();
    std::vector<Construct> left = part.constructs;
    std::erase_if(left, [&](const Construct& construct) {
      const auto is_outside = [&](const Part* callee) {
        return !callee->constructs.empty() && std::ranges::none_of(callee->constructs, [&](const Construct& inner) {
          return inner.token > construct.token && construct.extent.contains(inner.extent.first);
        });
      };
      return is_one_to_one && (taken.contains(construct.token) || std::ranges::any_of(part.callees, is_outside));
    });
    if (!left.empty()) part.constructs = std::move(left);
  }

  [[nodiscard]] Lines region_of(const Part& part) const {
    Lines region;
    std::ranges::copy_if(words_.lines(), std::inserter(region, region.end()), [&](std::uint32_t line) {
      if (part.constructs.empty()) return part.kind != Kind::definition || !is_in_placed_loop(line);
      return std::ranges::any_of(part.constructs, [&](const Construct& construct) { return owns(construct, line); });
    });
    return region;
  }

  [[nodiscard]] bool is_in_placed_loop(std::uint32_t line) const {
    return std::ranges::any_of(parts_, [&](const auto& entry) {
      const Part& part = entry.second;
      return part.kind == Kind::loop && part.is_placed() && is_loop_keyword(words_.keyword_of(part.constructs[0])) &&
             part.constructs[0].extent.contains(line) && line != part.constructs[0].extent.first;
    });
  }

  [[nodiscard]] CompiledPart describe(const Part& part, const Lines& region) const {
    CompiledPart compiled{.kind = part.kind, .lines = hull_of(region)};
    const auto is_on_first_line = [&](const Construct& each) {
      return each.extent.first == part.constructs[0].extent.first;
    };
    if (!part.constructs.empty() && std::ranges::all_of(part.constructs, is_on_first_line))
      compiled.line = part.constructs[0].extent.first;
    if (part.kind != Kind::loop) return compiled;
    const auto with_code = std::ranges::find_if(part.constructs, [&](const Construct& construct) {
      return is_loop_keyword(words_.keyword_of(construct)) || words_.holds_lambda(construct);
    });
    if (with_code != part.constructs.end()) {
      compiled.keyword = words_.keyword_of(*with_code);
    } else if (!part.constructs.empty()) {
      compiled.kind = Kind::library;
    }
    return compiled;
  }

  /// Whether it steps a loop's own counter.
  [[nodiscard]] bool is_loop_control(const CStatement& statement) const {
    return std::ranges::any_of(statement.arguments, [&](std::string_view argument) {
      const std::string name(source_name_of(argument));
      return (name == "step" || name == "stop" || name == "sz") && !words_.has(name);
    });
  }

  [[nodiscard]] LineRange lines_by_words(const std::vector<Signature>& signatures,
                                         const std::map<Signature, std::size_t>& counts, const Lines& region) const {
    const auto is_outside = [&](std::uint32_t line) { return !region.contains(line); };
    for (const Signature& signature : signatures) {
      std::multiset<std::uint32_t> matches = words_.matches(signature);
      std::erase_if(matches, is_outside);
      if (matches.empty() || counts.at(signature) > matches.size()) continue;
      Lines lines(matches.begin(), matches.end());
      if (signature.variable.empty()) lines.insert(words_.inlining_lines().begin(), words_.inlining_lines().end());
      std::erase_if(lines, is_outside);
      return hull_of(lines);
    }
    return {};
  }

  void place_statements(const Part& part, const CFunction& function, const Lines& region, CompiledPart& compiled) {
    const bool is_loop = part.kind == Kind::loop && compiled.line != 0;
    std::vector<std::vector<Signature>> signatures;
    std::map<Signature, std::size_t> counts;
    std::set<std::string_view> called;
    for (const CStatement& statement : function.statements) {
      const bool is_control = part.kind == Kind::loop && is_loop_control(statement);
      signatures.push_back(is_control ? std::vector<Signature>() : signatures_of(statement, numbers_[&function]));
      // The compiler copies calls into branches, and no library's inlined code calls the user's.
      const bool is_new = !statement.callee.starts_with("lp_") || called.insert(statement.callee).second;
      for (const Signature& signature : signatures.back()) counts[signature] += is_new ? 1 : 0;
    }

    std::map<std::string_view, LineRange> last_uses;
    for (std::size_t i = 0; i < signatures.size(); ++i) {
      const CStatement& statement = function.statements[i];
      if (statement.follows_branch) last_uses.clear();
      const auto callee = by_symbol_.find(statement.callee);
      LineRange lines;
      if (callee != by_symbol_.end() && callee->second != &part && !callee->second->constructs.empty()) {
        const std::vector<Construct>& constructs = callee->second->constructs;
        lines = {constructs.front().extent.first, constructs.back().extent.first};
      } else if (is_loop && is_loop_control(statement)) {
        lines = {compiled.line, compiled.line};
      } else if (statement.callee.starts_with("lean_box_") || statement.callee.starts_with("lean_dec")) {
        // A value is boxed as it is made, and let go after its last use.
        if (statement.arguments.size() == 1) lines = last_uses[statement.arguments.front()];
      } else {
        lines = lines_by_words(signatures[i], counts, region);
      }
      if (!lines.empty()) compiled.by_c_line[statement.line] = lines;
      for (const std::string_view variable : statement.arguments) last_uses[variable] = lines;
      last_uses[statement.target] = lines;
    }
  }

  SourceWords words_;
  std::vector<Construct> loops_ = words_.constructs({"for", "while", "repeat"});
  std::map<std::string, Part> parts_;  ///< By name.
  std::map<std::string_view, Part*> by_symbol_;
  std::map<const CFunction*, std::map<std::string_view, std::string>> numbers_;  ///< By variable.
};

}  // namespace

std::map<std::string_view, CompiledPart> map_definition(LeanTokens body, std::span<const NamedFunction> functions,
                                                        const std::set<std::string>& inlined) {
  return Mapper(body, functions, inlined).result();
}

}  // namespace profrt::symbolize
