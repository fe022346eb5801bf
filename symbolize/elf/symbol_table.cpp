#include "symbolize/elf/symbol_table.h"

#include <cstring>
#include <tuple>

#include "symbolize/demanglers/characters.h"
#include "symbolize/elf/bytes.h"

namespace profrt::symbolize {
namespace {

constexpr std::uint16_t hidden_version = 0x8000;

/// Lower is more public.
auto public_rank(const Symbol& symbol) {
  const std::string_view name = symbol.name();
  const std::string_view version = symbol.text + name.size();
  const bool old_version = symbol.old_version || (!version.empty() && !version.starts_with("@@"));
  // The vDSO's documented names are the ones with the prefix, and they differ from those of libc's wrappers.
  const std::size_t underscores =
      name.starts_with("__vdso_") ? 0 : 1 + name.substr(0, name.find_first_not_of('_')).size();
  // glibc's `__memcpy_avx` is another name for `__memmove_avx`, and a stripped libc's is called `memmove` too.
  return std::tuple(symbol.binding == STB_LOCAL, symbol.type == STT_NOTYPE, underscores, old_version,
                    name.starts_with("__memcpy_"));
}

/// Not an object file, and not a unit that the compiler made up: rustc's, or that of link-time optimization.
bool is_source_file(std::string_view name) {
  const std::string_view extension = slice(name, name.rfind('.'));
  return extension.size() > 1 && extension.size() <= 4 && extension != ".o" && is_alphanumeric(extension[1]) &&
         !is_digit(extension[1]) && name.find("-cgu.") == std::string_view::npos;
}

/// gold lists what a version script made local after the last file's symbols, with nothing between.
std::size_t first_unsure_index(const ElfFile& file, const SymbolSection& table) {
  std::size_t last_file = SIZE_MAX;
  if (file.section(".note.gnu.gold-version") == nullptr) return last_file;
  for_each_entry<Elf64_Sym>(table.entries, [&](const Elf64_Sym& entry, std::size_t index) {
    if (ELF64_ST_TYPE(entry.st_info) == STT_FILE) last_file = index;
  });
  return last_file;
}

}  // namespace

std::string_view Symbol::name() const { return {text, std::strcspn(text, "@")}; }

bool is_more_public(const Symbol& a, const Symbol& b) { return public_rank(a) < public_rank(b); }

bool is_preferred(const Symbol& a, const Symbol& b) {
  const auto rank = [](const Symbol& symbol) {
    return std::tuple(public_rank(symbol), symbol.binding == STB_WEAK, symbol.name().size(), symbol.name());
  };
  return rank(a) < rank(b);
}

SymbolTable::SymbolTable(std::span<const ElfFile* const> files) {
  for (const ElfFile* const file : files) {
    const SymbolSection full = file->full_symbols();
    is_full_ = is_full_ || !full.entries.empty();
    add(*file, file->dynamic_symbols());
    add(*file, full);
  }
  std::ranges::sort(symbols_, {}, &Symbol::address);
  reach_.reserve(symbols_.size());
  for (const Symbol& symbol : symbols_) reach_.push_back(std::max(symbol.end(), reach_.empty() ? 0 : reach_.back()));
}

void SymbolTable::add(const ElfFile& file, const SymbolSection& table) {
  const std::string_view names = table.names.substr(0, table.names.rfind('\0') + 1);
  name_tables_.push_back(names);
  symbols_.reserve(symbols_.size() + table.entries.size() / sizeof(Elf64_Sym));
  const std::size_t first_unsure = first_unsure_index(file, table);
  const char* source_file = "";
  for_each_entry<Elf64_Sym>(table.entries, [&](const Elf64_Sym& entry, std::size_t index) {
    const std::uint8_t type = ELF64_ST_TYPE(entry.st_info);
    if (type == STT_FILE) {
      const std::string_view name = string_at(names, entry.st_name);
      source_file = index < first_unsure && is_source_file(name) ? names.data() + entry.st_name : "";
    }
    if (entry.st_shndx == SHN_UNDEF || entry.st_name == 0 || entry.st_name >= names.size()) return;
    const char* const text = names.data() + entry.st_name;
    if (type == STT_NOTYPE) {
      // An assembly label counts, but not a linker's marker, a local label or an Arm mapping symbol.
      const Section* const home = entry.st_shndx < file.sections().size() ? &file.sections()[entry.st_shndx] : nullptr;
      if (home == nullptr || !home->is_code() || !home->contains(entry.st_value)) return;
      if (std::strchr(".$", text[0]) != nullptr || std::strncmp(text, "__start_", 8) == 0) return;
    } else if (type != STT_FUNC && type != STT_GNU_IFUNC) {
      return;
    }
    const bool old_version = (read_at<std::uint16_t>(table.versions, index * 2).value_or(0) & hidden_version) != 0;
    const auto binding = static_cast<std::uint8_t>(ELF64_ST_BIND(entry.st_info));
    // A hidden symbol was global until the linker made it local.
    const bool is_static = binding == STB_LOCAL && ELF64_ST_VISIBILITY(entry.st_other) == STV_DEFAULT;
    symbols_.push_back({entry.st_value, std::min(entry.st_size, UINT64_MAX - entry.st_value), text,
                        is_static ? source_file : "", binding, type, old_version});
  });
}

std::size_t SymbolTable::count_up_to(std::uint64_t address) const {
  return std::ranges::upper_bound(symbols_, address, {}, &Symbol::address) - symbols_.begin();
}

std::span<const Symbol> SymbolTable::starting_at(std::uint64_t address) const {
  const auto range = std::ranges::equal_range(symbols_, address, {}, &Symbol::address);
  return {range.begin(), range.end()};
}

std::span<const Symbol> SymbolTable::preceding(std::uint64_t address) const {
  const std::size_t count = count_up_to(address);
  return count == 0 ? std::span<const Symbol>{} : starting_at(symbols_[count - 1].address);
}

const Symbol* SymbolTable::covering(std::uint64_t address) const {
  for (std::size_t i = count_up_to(address); i > 0 && reach_[i - 1] > address; --i) {
    if (symbols_[i - 1].end() > address) return &symbols_[i - 1];
  }
  return nullptr;
}

std::uint64_t SymbolTable::reach(std::uint64_t address) const {
  const std::size_t count = count_up_to(address);
  return count == 0 ? 0 : reach_[count - 1];
}

bool SymbolTable::mentions(std::string_view name) const {
  const std::string terminated = std::string(name) + '\0';
  return std::ranges::any_of(name_tables_, [&](std::string_view names) {
    return !names.empty() && memmem(names.data(), names.size(), terminated.data(), terminated.size()) != nullptr;
  });
}

}  // namespace profrt::symbolize
