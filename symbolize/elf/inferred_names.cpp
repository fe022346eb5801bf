#include "symbolize/elf/inferred_names.h"

#include "symbolize/cpu/instruction_set.h"
#include "symbolize/elf/bytes.h"

namespace profrt::symbolize {
namespace {

constexpr std::uint64_t largest_resolver = 4096;
constexpr std::uint64_t largest_thunk = 16;

/// glibc exports the IFUNC behind `log` only as `__log_finite`.
std::string_view without_finite(std::string_view name) {
  return name.starts_with("__") && name.ends_with("_finite") && name.size() > 9 ? name.substr(2, name.size() - 9)
                                                                                : name;
}

/// The name for code that two IFUNCs share. What serves both as `memcpy` and as `memmove` is a `memmove`.
std::string_view shared_name(std::string_view a, std::string_view b) {
  if (a == b) return a;
  for (const std::string_view name : {a, b}) {
    if (name == "memmove" || name == "__memmove_chk") return name;
  }
  if (a.starts_with('_') != b.starts_with('_')) return a.starts_with('_') ? b : a;
  return std::min(a, b);
}

}  // namespace

std::string_view ifunc_name(const SymbolTable& symbols, std::uint64_t address) {
  const Symbol* best = nullptr;
  for (const Symbol& symbol : symbols.starting_at(address)) {
    if (symbol.type == STT_GNU_IFUNC && (best == nullptr || is_preferred(symbol, *best))) best = &symbol;
  }
  return best == nullptr ? std::string_view{} : without_finite(best->name());
}

std::unordered_map<std::uint64_t, std::string_view> find_inferred_names(const ElfFile& file,
                                                                        const SymbolTable& symbols) {
  std::unordered_map<std::uint64_t, std::string_view> implementations;
  std::unordered_map<std::uint64_t, std::string_view> jump_targets;
  const InstructionSet* const cpu = instruction_set_of(file.header().e_machine);
  if (cpu == nullptr) return {};
  for (const Symbol& symbol : symbols.all()) {
    const auto code = [&] { return Code{slice(file.bytes_at(symbol.address), 0, symbol.size), symbol.address}; };
    if (symbol.type == STT_GNU_IFUNC && symbol.size <= largest_resolver) {
      const std::string_view name = ifunc_name(symbols, symbol.address);
      for (const std::uint64_t target : cpu->loaded_addresses(code())) {
        std::string_view& known = implementations.try_emplace(target, name).first->second;
        known = shared_name(known, name);
      }
    } else if (const auto target = symbol.size <= largest_thunk ? cpu->thunk_target(code()) : std::nullopt) {
      const std::string_view name = std::ranges::min(symbols.starting_at(symbol.address), is_preferred).name();
      std::string_view& known = jump_targets.try_emplace(*target, name).first->second;
      if (known != name) known = {};
    }
  }
  implementations.merge(jump_targets);
  return implementations;
}

}  // namespace profrt::symbolize
