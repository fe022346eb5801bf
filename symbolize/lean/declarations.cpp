#include "symbolize/lean/declarations.h"

#include <ranges>

#include "symbolize/lean/library_roots.h"
#include "symbolize/schemes/characters.h"
#include "symbolize/schemes/clone_suffix.h"

namespace profrt::symbolize {
namespace {

template <typename Symbols>
std::optional<LeanName> first_initializer(Symbols symbols) {
  for (const Symbol& symbol : symbols) {
    if (std::string_view("irm").find(symbol.text[0]) == std::string_view::npos) continue;
    if (auto name = parse_lean_initializer(without_clone_suffixes(symbol.name()))) return name;
  }
  return std::nullopt;
}

/// A cold part lies far from its module, so the address of its function stands for it.
std::uint64_t home_of(const SymbolTable& symbols, std::string_view symbol, std::uint64_t address) {
  const std::size_t cold = symbol.find(".cold");
  if (cold == std::string_view::npos) return address;
  const std::string parent(symbol.substr(0, cold));
  const auto found = std::ranges::find_if(symbols.all(), [&](const Symbol& other) { return parent == other.text; });
  return found == symbols.all().end() ? address : found->address;
}

}  // namespace

bool is_lean_code(const SymbolTable& symbols) {
  constexpr std::string_view runtime[] = {"lean_dec_ref_cold", "lean_mark_persistent", "lean_io_result_mk_ok"};
  return std::ranges::any_of(runtime, [&](std::string_view name) { return symbols.mentions(name); });
}

const LeanDeclarations::Module* LeanDeclarations::load(LeanNameView name) {
  std::string path;
  for (const LeanComponent& part : name) path += (path.empty() ? "" : "/") + part.text;
  const auto [entry, is_new] = modules_.try_emplace(path);
  for (auto root = roots_.begin(); is_new && !entry->second && root != roots_.end(); ++root) {
    if (const auto file = map_file(*root / (path + ".ilean"))) {
      entry->second = Module{find_lean_source(*root, path + ".lean"), parse_ilean(file->bytes)};
    }
  }
  return entry->second ? &*entry->second : nullptr;
}

std::array<const LeanDeclarations::Module*, 2> LeanDeclarations::modules_around(std::uint64_t address) {
  constexpr std::size_t most_functions_in_a_module = 20000;
  const std::span<const Symbol> all = symbols_.all();
  const std::size_t split = std::ranges::lower_bound(all, address, {}, &Symbol::address) - all.begin();
  const auto module_of = [&](const std::optional<LeanName>& name) -> const Module* {
    if (!name) return nullptr;
    const Module* const module = load(*name);
    return module != nullptr || name->size() < 2 ? module : load(LeanNameView(*name).subspan(1));  // after a package
  };
  const auto nearest = std::views::take(most_functions_in_a_module);
  return {module_of(first_initializer(all.subspan(split) | nearest)),
          module_of(first_initializer(all.first(split) | std::views::reverse | nearest))};
}

std::optional<Declaration> LeanDeclarations::find(std::string_view symbol, std::uint64_t address) {
  address = home_of(symbols_, symbol, address);
  symbol = without_clone_suffixes(symbol);
  consume(symbol, "_init_");
  const auto name = symbol == "_lean_main" ? LeanName{{"main"}} : parse_lean_symbol(symbol);
  if (!name || roots_.empty()) return std::nullopt;
  const LeanNameView site = specialization_site(*name);

  std::vector<const Module*> modules;
  // A private name spells out its module.
  if (site.front().text == "_private") {
    modules.push_back(load({site.begin() + 1, std::ranges::find_if(site, &LeanComponent::numeric)}));
  }
  if (modules.empty() || modules.front() == nullptr)
    std::ranges::copy(modules_around(address), std::back_inserter(modules));

  for (std::size_t size = site.size(); size > 0; --size) {
    const std::string key = to_string(site.first(size));
    for (const Module* const module : modules) {
      if (module == nullptr) continue;
      if (const auto line = module->lines.find(key); line != module->lines.end()) {
        return Declaration{module->source, line->second};
      }
    }
  }
  return std::nullopt;
}

bool LeanDeclarations::is_foreign(std::string_view symbol, std::uint64_t address) {
  address = home_of(symbols_, symbol, address);
  symbol = without_clone_suffixes(symbol);
  const bool is_plain = std::ranges::none_of(symbol, is_upper) && symbol.find("___") == std::string_view::npos;
  if (!is_plain || !parse_lean_symbol(symbol) || find(symbol, address)) return false;
  const std::string own(symbol);
  if (symbols_.mentions(own + "___boxed") || symbols_.mentions(own + "___redArg")) return false;
  // Its absence from the declarations counts only if they could be read.
  return std::ranges::any_of(modules_around(address), [](const Module* module) { return module != nullptr; });
}

}  // namespace profrt::symbolize
