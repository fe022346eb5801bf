#include "symbolize/lean/source_map.h"

#include <fmt/format.h>

#include <algorithm>

#include "symbolize/demanglers/clone_suffix.h"
#include "symbolize/lean/spellings.h"

namespace profrt::symbolize {
namespace {

using Kind = CompiledPart::Kind;

/// Matching takes time that grows faster than a definition does, and longer ones are written by programs.
constexpr std::size_t most_tokens = 20'000;
constexpr std::size_t most_functions = 2'000;

/// Without what the compiler appends for a part of it.
std::string whole_of(LeanNameView name) {
  const auto is_mark = [](const LeanComponent& part) {
    return part.text != "_private" && (part.text.starts_with('_') || part.text.starts_with("spec_"));
  };
  const auto number = std::ranges::find_if(name, &LeanComponent::numeric);
  if (!name.empty() && name.front().text == "_private" && number != name.end()) name = {number + 1, name.end()};
  return to_string({name.begin(), std::ranges::find_if(name, is_mark)});
}

std::string last_component_of(std::string_view name) { return std::string(name.substr(name.rfind('.') + 1)); }

/// `name` is the demangler's.
std::string name_of(const CompiledPart& part, const std::string& name, const std::string& definition,
                    const std::string& site) {
  const std::string line = part.line != 0 ? fmt::format(", line {}", part.line) : "";
  if (part.kind == Kind::lambda) return fmt::format("{} (lambda{})", definition, line);
  if (part.kind == Kind::definition && !site.empty()) return fmt::format("{} (specialized for {})", definition, site);
  if (part.kind != Kind::loop || part.keyword.empty()) return name;
  // The compiler's number keeps apart the loops that have no line.
  const std::size_t number = name.rfind(" #");
  return fmt::format(
      "{} ({}{}{})", definition, part.keyword, is_loop_keyword(part.keyword) ? " loop" : "",
      part.line != 0 || number == std::string::npos ? line : name.substr(number, name.size() - number - 1));
}

}  // namespace

LeanSourceMap::GeneratedFile& LeanSourceMap::generated(const std::filesystem::path& path, std::uint64_t address) {
  const auto [known, is_new] = generated_.try_emplace(path);
  GeneratedFile& file = known->second;
  if (!is_new) return file;
  file.file = map_file(path).value_or(MappedFile());
  if (!file.file.bytes.starts_with("// Lean compiler output")) return file;
  file.functions = parse_generated_c(file.file.bytes);

  const LeanDeclarations::Neighbours neighbours = declarations_.neighbours_of(address);
  std::set<std::string> called;
  for (const CFunction& function : file.functions) {
    const auto name = parse_lean_symbol(function.symbol == "_lean_main" ? "l_main" : std::string_view(function.symbol));
    const auto declaration = name ? declarations_.find(*name, neighbours) : std::nullopt;
    if (!declaration) continue;
    const std::vector<LeanNameView> chain = specialization_chain(*name);
    const bool is_specialized = declaration->copies + 1 < chain.size();
    const std::string site = is_specialized ? whole_of(chain.back()) : "";
    Definition& definition =
        file.definitions.try_emplace({declaration->name, site}, Definition{*declaration, site}).first->second;
    NamedFunction& named = definition.functions.emplace_back(NamedFunction{&function, *name, {}});
    for (const LeanNameView copied : std::span(chain).first(declaration->copies))
      named.copied.emplace_back(copied.begin(), copied.end());
    file.by_symbol[function.symbol] = {&definition, &function};
    for (const CStatement& statement : function.statements) {
      const auto callee = statement.makes_closure ? std::nullopt : parse_lean_symbol(statement.callee);
      const std::string whole = callee ? whole_of(specialization_chain(*callee).front()) : "";
      if (whole != declaration->name || statement.callee == function.symbol) called.insert(last_component_of(whole));
    }
  }
  for (const std::string& name : declarations_.users_names()) {
    const std::string word = last_component_of(name);
    const bool is_type = word.empty() || (word[0] >= 'A' && word[0] <= 'Z');
    if (!is_type && !called.contains(word)) file.inlined.insert(word);
  }
  find_reused_loops(file);
  return file;
}

/// The compiler makes equal loops only once, under the name of the first definition that has one. A definition that
/// names that one may just have inlined it.
void LeanSourceMap::find_reused_loops(GeneratedFile& file) {
  if (!users_of_) {
    users_of_.emplace();
    for (const LeanDeclarations::Files& module : declarations_.users_files()) {
      const MappedFile code = map_file(module.generated_c).value_or(MappedFile());
      for (const std::string_view symbol : imported_functions(code.bytes)) {
        if (symbol.find("spec_") != std::string_view::npos) users_of_->emplace(symbol, module);
      }
    }
  }
  std::vector<std::string_view> pending;
  for (const auto& [symbol, entry] : file.by_symbol) {
    const auto& [caller, function] = entry;
    const std::string word = last_component_of(caller->declaration.name);
    for (auto [user, end] = users_of_->equal_range(symbol); user != end; ++user) {
      if (map_file(user->second.source).value_or(MappedFile()).bytes.find(word) == std::string_view::npos)
        pending.push_back(symbol);
    }
    for (const CStatement& statement : function->statements) {
      const auto callee = file.by_symbol.find(statement.callee);
      if (callee == file.by_symbol.end() || statement.callee.find("spec_") == std::string_view::npos) continue;
      const std::string& owner = callee->second.first->declaration.name;
      if (owner == caller->declaration.name) continue;
      if (std::ranges::count(body_of(caller->declaration), last_component_of(owner), &LeanToken::last_component) == 0)
        pending.push_back(callee->first);
    }
  }
  while (!pending.empty()) {
    const auto [definition, function] = file.by_symbol.at(pending.back());
    pending.pop_back();
    const auto named = std::ranges::find(definition->functions, function, &NamedFunction::code);
    if (named->copied.empty() || !file.reused.insert(function->symbol).second) continue;
    for (const CStatement& statement : function->statements) {
      const auto callee = file.by_symbol.find(statement.callee);
      if (callee != file.by_symbol.end() && callee->second.first == definition) pending.push_back(callee->first);
    }
  }
}

LeanTokens LeanSourceMap::body_of(const Declaration& declaration) {
  const auto [known, is_new] = sources_.try_emplace(declaration.file);
  Source& source = known->second;
  if (is_new) source.file = map_file(declaration.file).value_or(MappedFile());
  // An edit since the build has moved the lines.
  if (is_new && source.file.modified_ns <= declaration.built_ns) source.tokens = tokenize_lean(source.file.bytes);
  return symbolize::body_of(source.tokens, declaration.line);
}

const CompiledPart* LeanSourceMap::part_of(const GeneratedFile& file, Definition& definition, std::string_view symbol) {
  if (!definition.parts) {
    const Declaration& declaration = definition.declaration;
    const LeanTokens body = body_of(declaration);
    definition.parts.emplace();
    // A call of itself is never inlined.
    std::set<std::string> inlined;
    for (const LeanToken& token : body) {
      if (const std::string word(token.last_component()); file.inlined.contains(word)) inlined.insert(word);
    }
    inlined.erase(last_component_of(declaration.name));
    if (!body.empty() && body.size() <= most_tokens && definition.functions.size() <= most_functions)
      definition.parts = map_definition(body, definition.functions, inlined);
  }
  const auto part = definition.parts->find(symbol);
  return part != definition.parts->end() ? &part->second : nullptr;
}

void LeanSourceMap::refine(SourceFrame& frame, std::string_view symbol, std::uint64_t address,
                           const DwarfFrame& dwarf) {
  symbol = without_clone_suffixes(symbol);
  auto path = generated_paths_.find(symbol);
  if (path == generated_paths_.end()) {
    // Lake's cache keeps the C elsewhere than its build folder.
    const std::filesystem::path compiled = sysroot_.find(dwarf.function_file);
    const bool has_dwarf = dwarf.function_file.ends_with(".c") && is_regular(compiled);
    path = generated_paths_.emplace(symbol, has_dwarf ? compiled : declarations_.generated_c_of(address)).first;
  }
  GeneratedFile& file = generated(path->second, address);
  const auto found = file.by_symbol.find(symbol);
  if (found == file.by_symbol.end()) return;
  const auto [definition, function] = found->second;
  const CompiledPart* const part = part_of(file, *definition, symbol);
  if (part == nullptr) return;
  if (part->kind == Kind::library || file.reused.contains(symbol)) {
    frame = {.name = frame.name, .full_name = frame.full_name, .file = {}, .language = Language::lean};
    return;
  }
  frame.name = name_of(*part, frame.name, definition->declaration.name, definition->site);
  if (part->line != 0) frame.line = frame.function_line = part->line;
  // C that was written anew since the build has its functions on other lines.
  const bool has_c_line = dwarf.function_line == function->line && dwarf.file == dwarf.function_file;
  const auto statement = has_c_line ? part->by_c_line.find(dwarf.line) : part->by_c_line.end();
  frame.candidates = statement != part->by_c_line.end() ? statement->second : part->lines;
  if (frame.candidates.is_one_line()) frame.line = frame.candidates.first;
}

}  // namespace profrt::symbolize
