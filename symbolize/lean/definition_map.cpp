#include "symbolize/lean/definition_map.h"

#include <algorithm>

#include "symbolize/lean/parts.h"

namespace profrt::symbolize {
namespace {

using Kind = CompiledPart::Kind;

class Mapper {
 public:
  Mapper(LeanTokens body, std::span<const NamedFunction> functions, const std::set<std::string>& inlined)
      : words_(body, inlined), parts_(words_, functions) {}

  [[nodiscard]] std::map<std::string_view, CompiledPart> result() const {
    std::map<std::string_view, CompiledPart> all;
    for (const auto& [name, part] : parts_.all()) {
      const Lines region = region_of(part);
      for (const CFunction* const function : part.functions) {
        CompiledPart& compiled = all[function->symbol] = describe(part, region);
        if (compiled.kind != Kind::library) place_statements(part, *function, region, compiled);
      }
    }
    return all;
  }

 private:
  /// The lines that a part's code can come from.
  [[nodiscard]] Lines region_of(const Part& part) const {
    Lines region = part.constructs.empty() ? words_.lines() : Lines();
    for (const Construct& construct : part.constructs) region.merge(words_.lines_of(construct));
    if (part.kind != Kind::definition) return region;
    for (const auto& [name, loop] : parts_.all()) {
      if (loop.kind != Kind::loop || !loop.is_placed() || !is_loop_keyword(words_.keyword_of(loop.constructs[0])))
        continue;
      region.erase(region.upper_bound(loop.constructs[0].extent.first),
                   region.upper_bound(loop.constructs[0].extent.last));
    }
    return region;
  }

  [[nodiscard]] CompiledPart describe(const Part& part, const Lines& region) const {
    CompiledPart compiled{.kind = part.kind, .lines = hull_of(region)};
    if (part.constructs.empty()) return compiled;
    if (part.constructs.front().extent.first == part.constructs.back().extent.first)
      compiled.line = part.constructs.front().extent.first;
    if (part.kind != Kind::loop) return compiled;
    std::set<std::string_view> keywords;
    for (const Construct& construct : part.constructs) keywords.insert(words_.keyword_of(construct));
    compiled.keyword = keywords.size() == 1 ? *keywords.begin() : "loop";
    const auto holds_code = [&](const Construct& construct) { return words_.holds_code(construct); };
    if (part.evidence.empty() && std::ranges::none_of(part.constructs, holds_code)) compiled.kind = Kind::library;
    return compiled;
  }

  /// Whether it steps a loop's own counter.
  [[nodiscard]] bool is_loop_control(const Part& part, const CStatement& statement) const {
    return part.kind == Kind::loop && std::ranges::any_of(statement.arguments, [&](std::string_view argument) {
             const std::string name(source_name_of(argument));
             return (name == "step" || name == "stop" || name == "sz") && !words_.has(name);
           });
  }

  [[nodiscard]] LineRange lines_by_words(const CStatement& statement, const Signatures& signatures,
                                         const std::map<Signature, std::size_t>& counts, const Lines& region) const {
    const auto is_outside = [&](std::uint32_t line) { return !region.contains(line); };
    for (const Signature& signature : signatures) {
      std::multiset<std::uint32_t> matches = words_.matches(signature);
      std::erase_if(matches, is_outside);
      if (matches.empty() || counts.at(signature) > matches.size()) continue;
      Lines lines(matches.begin(), matches.end());
      // The compiler folds many a `+` away, so an equal count of those proves little.
      if (&signature == &signatures.back() && statement.callee.starts_with("lean_"))
        lines.insert(words_.inlining_lines().begin(), words_.inlining_lines().end());
      std::erase_if(lines, is_outside);
      return hull_of(lines);
    }
    return {};
  }

  void place_statements(const Part& part, const CFunction& function, const Lines& region,
                        CompiledPart& compiled) const {
    const std::vector<Signatures> signatures = signatures_of(function);
    std::map<Signature, std::size_t> counts;
    for (std::size_t i = 0; i < signatures.size(); ++i) {
      for (const Signature& signature : signatures[i])
        counts[signature] += is_loop_control(part, function.statements[i]) ? 0 : 1;
    }

    std::map<std::string_view, LineRange> last_uses;
    for (std::size_t i = 0; i < signatures.size(); ++i) {
      const CStatement& statement = function.statements[i];
      if (statement.follows_branch) last_uses.clear();
      const Part* const callee = parts_.of(statement.callee);
      LineRange lines;
      if (callee != nullptr && callee != &part && callee->kind != Kind::definition) {
        if (!callee->constructs.empty())
          lines = {callee->constructs.front().extent.first, callee->constructs.back().extent.first};
      } else if (is_loop_control(part, statement)) {
        lines = {compiled.line, compiled.line};
      } else if (statement.callee.starts_with("lean_box_") || statement.callee.starts_with("lean_dec")) {
        // A value is boxed as it is made, and let go after its last use.
        if (statement.arguments.size() == 1) lines = last_uses[statement.arguments.front()];
      } else {
        lines = lines_by_words(statement, signatures[i], counts, region);
      }
      if (!lines.empty()) compiled.by_c_line[statement.line] = lines;
      for (const std::string_view variable : statement.arguments) last_uses[variable] = lines;
      last_uses[statement.target] = lines;
    }
  }

  SourceWords words_;
  Parts parts_;
};

}  // namespace

std::map<std::string_view, CompiledPart> map_definition(LeanTokens body, std::span<const NamedFunction> functions,
                                                        const std::set<std::string>& inlined) {
  return Mapper(body, functions, inlined).result();
}

}  // namespace profrt::symbolize
