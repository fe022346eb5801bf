#include "symbolize/lean/declarations.h"

#include <ranges>

#include "symbolize/demanglers/characters.h"
#include "symbolize/demanglers/clone_suffix.h"
#include "symbolize/lean/library_roots.h"

namespace profrt::symbolize {
namespace {

std::optional<LeanName> initializer_name(const Symbol& symbol) {
  if (std::string_view("irm").find(symbol.text[0]) == std::string_view::npos) return std::nullopt;
  return parse_lean_initializer(without_clone_suffixes(symbol.name()));
}

template <typename Symbols>
void add_first_initializer(Symbols symbols, std::vector<LeanName>& names) {
  for (const Symbol& symbol : symbols) {
    if (auto name = initializer_name(symbol)) return names.push_back(std::move(*name));
  }
}

bool is_toolchains(const LeanName& module) {
  constexpr std::string_view libraries[] = {"Init", "Std", "Lean", "Lake"};
  return std::ranges::count(libraries, module.front().text) > 0;
}

/// A cold part lies far from its module, so the address of its function stands for it.
std::uint64_t hot_part_address(const SymbolTable& symbols, std::string_view symbol, std::uint64_t address) {
  const std::size_t cold = symbol.find(".cold");
  if (cold == std::string_view::npos) return address;
  const std::string parent(symbol.substr(0, cold));
  const auto found = std::ranges::find_if(symbols.all(), [&](const Symbol& other) { return parent == other.text; });
  return found == symbols.all().end() ? address : found->address;
}

}  // namespace

bool is_lean_code(const SymbolTable& symbols) {
  // profrt's own runtime refers to this one too, and is linked into programs of any language.
  if (symbols.mentions("lean_dec_ref_cold") && !symbols.mentions("profrt_find_lean_in_program")) return true;
  constexpr std::string_view runtime[] = {"lean_mark_persistent", "lean_io_result_mk_ok", "lean_inc_heartbeat"};
  return std::ranges::any_of(runtime, [&](std::string_view name) { return symbols.mentions(name); });
}

const LeanDeclarations::Module* LeanDeclarations::load(LeanNameView name, const Paths& roots) {
  std::string path;
  for (const LeanComponent& part : name) path += (path.empty() ? "" : "/") + part.text;
  for (const std::filesystem::path& root : roots) {
    const auto [entry, is_new] = modules_.try_emplace(root / (path + ".ilean"));
    if (const auto file = is_new ? map_file(entry->first) : std::nullopt) {
      entry->second = Module{find_lean_source(root, path + ".lean"), parse_ilean(file->bytes),
                             find_generated_c(root, path + ".c"), file->modified_ns};
    }
    if (const std::optional<Module>& module = entry->second) return &*module;
  }
  return nullptr;
}

const LeanDeclarations::Module* LeanDeclarations::module_of(const LeanName& initializer, const Paths& roots) {
  const Module* const module = load(initializer, roots);
  // The first component may be a package.
  return module != nullptr || initializer.size() < 2 ? module : load(LeanNameView(initializer).subspan(1), roots);
}

std::vector<LeanName> LeanDeclarations::initializers_around(std::uint64_t address) const {
  constexpr std::size_t most_functions_in_a_module = 20000;
  const std::span<const Symbol> all = symbols_.all();
  const std::size_t split = std::ranges::lower_bound(all, address, {}, &Symbol::address) - all.begin();
  const auto nearest = std::views::take(most_functions_in_a_module);
  std::vector<LeanName> names;
  add_first_initializer(all.subspan(split) | nearest, names);
  add_first_initializer(all.first(split) | std::views::reverse | nearest, names);
  return names;
}

const std::vector<const LeanDeclarations::Module*>& LeanDeclarations::users_modules() {
  if (users_modules_) return *users_modules_;
  std::vector<const Module*>& modules = users_modules_.emplace();
  Paths roots;
  std::ranges::copy_if(roots_, std::back_inserter(roots), is_users_library_root);
  for (const Symbol& symbol : symbols_.all()) {
    const auto name = initializer_name(symbol);
    const Module* const module = name && !is_toolchains(*name) ? module_of(*name, roots) : nullptr;
    if (module != nullptr && std::ranges::count(modules, module) == 0) modules.push_back(module);
  }
  return modules;
}

std::optional<Declaration> LeanDeclarations::find_in(std::span<const Module* const> modules, LeanNameView name) {
  for (std::size_t size = name.size(); size > 0; --size) {
    const std::string key = to_string(name.first(size));
    for (const Module* const module : modules) {
      if (module == nullptr) continue;
      if (const auto line = module->declared.lines.find(key); line != module->declared.lines.end()) {
        // A private name starts with its module and a number.
        const LeanNameView found = name.first(size);
        const auto number = std::ranges::find_if(found, &LeanComponent::numeric);
        const bool is_private = found.front().text == "_private" && number != found.end();
        return Declaration{module->source, line->second, is_private ? to_string({number + 1, found.end()}) : key,
                           module->built_ns};
      }
    }
  }
  return std::nullopt;
}

std::optional<Declaration> LeanDeclarations::find(std::string_view symbol, std::uint64_t address) {
  address = hot_part_address(symbols_, symbol, address);
  symbol = without_clone_suffixes(symbol);
  consume(symbol, "_init_");
  auto name = parse_lean_symbol(symbol);
  if (symbol == "_lean_main") name = LeanName{{"main"}};
  if (!name || roots_.empty()) return std::nullopt;
  return find(*name, neighbours_of(address));
}

LeanDeclarations::Neighbours LeanDeclarations::neighbours_of(std::uint64_t address) {
  Neighbours modules;
  for (const LeanName& near : initializers_around(address)) modules.push_back(module_of(near, roots_));
  return modules;
}

std::optional<Declaration> LeanDeclarations::find(LeanNameView name, const Neighbours& neighbours) {
  const std::vector<LeanNameView> chain = specialization_chain(name);
  const LeanNameView site = chain.back();
  std::optional<Declaration> declaration;
  std::size_t copies = 0;
  while (copies + 1 < chain.size() && !(declaration = find_in(users_modules(), chain[copies]))) ++copies;
  if (!declaration) {
    // A private name spells out its module.
    const Module* const own =
        site.front().text == "_private"
            ? load({site.begin() + 1, std::ranges::find_if(site, &LeanComponent::numeric)}, roots_)
            : nullptr;
    declaration = own != nullptr ? find_in({&own, 1}, site) : find_in(neighbours, site);
  }
  if (declaration) declaration->copies = copies;
  return declaration;
}

std::filesystem::path LeanDeclarations::generated_c_of(std::uint64_t address) {
  // A module's initializer is its last function.
  const Neighbours modules = neighbours_of(address);
  return !modules.empty() && modules.front() != nullptr ? modules.front()->generated_c : "";
}

std::vector<LeanDeclarations::Files> LeanDeclarations::users_files() {
  std::vector<Files> files;
  for (const Module* const module : users_modules()) files.push_back({module->source, module->generated_c});
  return files;
}

std::vector<std::string> LeanDeclarations::users_names() {
  std::vector<std::string> names;
  for (const Module* const module : users_modules()) {
    for (const auto& [name, line] : module->declared.lines) names.push_back(name);
  }
  return names;
}

bool LeanDeclarations::is_foreign(std::string_view symbol, std::uint64_t address) {
  address = hot_part_address(symbols_, symbol, address);
  symbol = without_clone_suffixes(symbol);
  const bool is_plain = std::ranges::none_of(symbol, is_upper) && symbol.find("___") == std::string_view::npos;
  if (!is_plain || !parse_lean_symbol(symbol) || find(symbol, address)) return false;
  const auto has_twin = [&](const char* mark) { return symbols_.mentions(std::string(symbol) + mark); };
  if (has_twin("___boxed") || has_twin("___redArg") || has_twin("___rarg")) return false;

  const auto with_package = consume(symbol, "lp_") ? parse_lean_name(symbol) : std::nullopt;
  // Its absence from the declarations counts only if those of its module could be read.
  bool any_read = false;
  for (const LeanName& near : initializers_around(address)) {
    if (with_package && with_package->front().text == near.front().text) return false;
    const Module* const module = module_of(near, roots_);
    const bool is_read = module != nullptr && module->declared.is_whole;
    if (!is_read && !is_toolchains(near)) return false;
    any_read = any_read || is_read;
  }
  return any_read;
}

}  // namespace profrt::symbolize
