#include "runtime/modules/loaded_functions.h"

#include <algorithm>

#include "runtime/base/text.h"

namespace profrt::modules {
namespace {

/// Checking that a table is readable takes a system call for each page.
constexpr std::size_t largest_table = 32 << 20;
constexpr std::size_t longest_name = 16384;

/// Empty unless the whole table is in one segment, and readable: the host may have changed the pages' protection.
template <typename T>
std::span<const T> table_at(const os::ElfImage& image, std::uintptr_t address, std::size_t count) noexcept {
  count = std::min(count, largest_table / sizeof(T));
  const std::size_t size = count * sizeof(T);
  if (address % alignof(T) != 0 || !image.segment_around(address, PF_R).contains(address, size) ||
      !os::is_readable(address, size)) {
    return {};
  }
  return {reinterpret_cast<const T*>(address), count};
}

std::uint32_t word_at(const os::ElfImage& image, std::uintptr_t address, std::uint32_t otherwise) noexcept {
  const auto word = table_at<std::uint32_t>(image, address, 1);
  return word.empty() ? otherwise : word.front();
}

/// The last symbol ends the chain of the highest bucket.
std::size_t count_by_gnu_hash(const os::ElfImage& image, std::uintptr_t table) noexcept {
  constexpr std::size_t longest_chain = 4096;
  const auto header = table_at<std::uint32_t>(image, table, 4);
  if (header.empty()) return 0;
  const std::size_t first_hashed = header[1];
  const std::uintptr_t buckets = table + header.size_bytes() + std::size_t{header[2]} * 8;
  std::size_t last = 0;
  for (const std::size_t first : table_at<std::uint32_t>(image, buckets, header[0])) last = std::max(last, first);
  if (last < first_hashed) return 0;
  const std::uintptr_t chains = buckets + std::size_t{header[0]} * 4;
  const std::size_t limit = last + longest_chain;
  while (last < limit && (word_at(image, chains + (last - first_hashed) * 4, 1) & 1) == 0) ++last;
  return last + 1;
}

}  // namespace

LoadedFunctions::LoadedFunctions(const os::CodeImage& code) noexcept : code_(code) {
  const os::ElfImage& image = code.elf;
  index_ = table_at<os::CodeImage::IndexEntry>(image, reinterpret_cast<std::uintptr_t>(code.index.data()),
                                               code.index.size());
  const Elf64_Phdr* const segment = image.find_segment(PT_DYNAMIC);
  if (segment == nullptr) return;
  const auto dynamic = table_at<Elf64_Dyn>(image, image.range_of(*segment).low, segment->p_memsz / sizeof(Elf64_Dyn));
  const auto value_of = [&](Elf64_Sxword tag) -> std::uintptr_t {
    for (const Elf64_Dyn& entry : dynamic) {
      if (entry.d_tag == DT_NULL) break;
      if (entry.d_tag == tag) return entry.d_un.d_val;
    }
    return 0;
  };
  // The loader relocates these in place, except in a read-only table.
  const auto address_of = [&](Elf64_Sxword tag) {
    const std::uintptr_t value = value_of(tag);
    return value != 0 && value < image.bias ? value + image.bias : value;
  };
  const std::size_t count = value_of(DT_HASH) != 0 ? word_at(image, address_of(DT_HASH) + 4, 0)
                                                   : count_by_gnu_hash(image, address_of(DT_GNU_HASH));
  symbols_ = table_at<Elf64_Sym>(image, address_of(DT_SYMTAB), count);
  const auto names = table_at<char>(image, address_of(DT_STRTAB), value_of(DT_STRSZ));
  names_ = {names.data(), names.size()};
}

std::optional<LoadedFunctions::Function> LoadedFunctions::at(std::size_t index) const noexcept {
  if (index >= symbols_.size()) {
    index -= symbols_.size();
    const std::uintptr_t start = code_.index_base + index_[index].function;
    const std::uintptr_t end = index + 1 < index_.size() ? code_.index_base + index_[index + 1].function
                                                         : code_.elf.segment_around(start, PF_X).high;
    if (end <= start) return std::nullopt;
    return Function{start - code_.elf.bias, end - start, ELF64_ST_INFO(STB_LOCAL, STT_FUNC), {}};
  }
  const Elf64_Sym& symbol = symbols_[index];
  const auto type = ELF64_ST_TYPE(symbol.st_info);
  if (symbol.st_shndx == SHN_UNDEF || symbol.st_size == 0 || (type != STT_FUNC && type != STT_GNU_IFUNC))
    return std::nullopt;
  const std::string_view text = base::first(base::skip(names_, symbol.st_name), longest_name + 1);
  const std::size_t length = text.find('\0');
  if (length == 0 || length == std::string_view::npos) return std::nullopt;
  return Function{symbol.st_value, symbol.st_size, symbol.st_info, base::first(text, length)};
}

}  // namespace profrt::modules
