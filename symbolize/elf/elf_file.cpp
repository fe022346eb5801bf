#include "symbolize/elf/elf_file.h"

#include "symbolize/elf/bytes.h"

namespace profrt::symbolize {
namespace {

constexpr std::uint64_t most_segments = 1024;
constexpr std::uint64_t longest_section_name = 256;

std::optional<std::string_view> find_note(std::string_view notes, std::uint64_t alignment, std::string_view owner,
                                          std::uint32_t type) {
  const auto aligned = [step = alignment == 8 ? 8U : 4U](std::uint64_t size) {
    return (size + step - 1) / step * step;
  };
  while (const auto header = read_at<Elf64_Nhdr>(notes, 0)) {
    const std::uint64_t content = aligned(sizeof(Elf64_Nhdr) + header->n_namesz);
    if (header->n_type == type && string_at(slice(notes, sizeof(Elf64_Nhdr), header->n_namesz), 0) == owner) {
      return slice(notes, content, header->n_descsz);
    }
    notes = slice(notes, aligned(content + header->n_descsz));
  }
  return std::nullopt;
}

}  // namespace

std::optional<ElfFile> ElfFile::parse(MappedFile file) {
  const auto header = read_at<Elf64_Ehdr>(file.bytes, 0);
  if (!header || !file.bytes.starts_with(ELFMAG) || header->e_ident[EI_CLASS] != ELFCLASS64 ||
      header->e_ident[EI_DATA] != ELFDATA2LSB) {
    return std::nullopt;
  }
  return ElfFile(std::move(file), *header);
}

std::optional<ElfFile> ElfFile::open(const std::filesystem::path& path, std::string* cause) {
  auto file = map_file(path, cause);
  if (!file) return std::nullopt;
  auto elf = parse(std::move(*file));
  if (!elf && cause != nullptr) *cause = "is not a 64-bit ELF file";
  return elf;
}

ElfFile::ElfFile(MappedFile file, const Elf64_Ehdr& header) : file_(std::move(file)), header_(header) {
  const std::uint64_t table_size = std::min<std::uint64_t>(header_.e_phnum, most_segments) * sizeof(Elf64_Phdr);
  for_each_entry<Elf64_Phdr>(slice(file_.bytes, header_.e_phoff, table_size),
                             [&](const Elf64_Phdr& entry, std::size_t) { segments_.push_back(entry); });
  if (const Elf64_Phdr* const dynamic = segment(PT_DYNAMIC)) {
    const std::string_view table = slice(file_.bytes, dynamic->p_offset, dynamic->p_filesz);
    while (const auto entry = read_at<Elf64_Dyn>(table, dynamic_.size() * sizeof(Elf64_Dyn))) {
      if (entry->d_tag == DT_NULL) break;
      dynamic_.push_back(*entry);
    }
  }
  read_sections();
}

void ElfFile::read_sections() {
  const auto first = read_at<Elf64_Shdr>(file_.bytes, header_.e_shoff);
  if (header_.e_shoff == 0 || !first) return;
  // Counts too large for the file's header stand in the first section's.
  const std::uint64_t count = header_.e_shnum != 0 ? header_.e_shnum : first->sh_size;
  const std::uint64_t names_index = header_.e_shstrndx != SHN_XINDEX ? header_.e_shstrndx : first->sh_link;
  const std::string_view table = slice(file_.bytes, header_.e_shoff);
  if (count > table.size() / sizeof(Elf64_Shdr) || names_index >= count) return;

  for_each_entry<Elf64_Shdr>(table.substr(0, count * sizeof(Elf64_Shdr)), [&](const Elf64_Shdr& entry, std::size_t) {
    const std::uint64_t size = entry.sh_type == SHT_NOBITS ? 0 : entry.sh_size;
    sections_.push_back({{}, slice(file_.bytes, entry.sh_offset, size), entry});
  });
  const std::string_view names = sections_[names_index].bytes;
  for (Section& each : sections_) each.name = string_at(slice(names, each.header.sh_name, longest_section_name), 0);
}

const Section* ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  return found == sections_.end() ? nullptr : &*found;
}

std::string_view ElfFile::section_bytes(std::string_view name) const {
  const Section* const found = section(name);
  return found == nullptr ? std::string_view{} : found->bytes;
}

const Section* ElfFile::code_section_at(std::uint64_t address) const {
  const auto found =
      std::ranges::find_if(sections_, [&](const Section& each) { return each.is_code() && each.contains(address); });
  return found == sections_.end() ? nullptr : &*found;
}

const Elf64_Phdr* ElfFile::segment(std::uint32_t type) const {
  const auto found = std::ranges::find(segments_, type, &Elf64_Phdr::p_type);
  return found == segments_.end() ? nullptr : &*found;
}

std::string_view ElfFile::bytes_at(std::uint64_t address) const {
  for (const Elf64_Phdr& each : segments_) {
    if (each.p_type == PT_LOAD && address - each.p_vaddr < each.p_filesz) {
      return slice(slice(file_.bytes, each.p_offset, each.p_filesz), address - each.p_vaddr);
    }
  }
  return {};
}

std::optional<std::string_view> ElfFile::note(std::string_view owner, std::uint32_t type) const {
  // A separate debug file's segments may point at nothing, and a binary may have no sections.
  for (const Section& each : sections_) {
    if (each.header.sh_type != SHT_NOTE) continue;
    if (const auto found = find_note(each.bytes, each.header.sh_addralign, owner, type)) return found;
  }
  for (const Elf64_Phdr& each : segments_) {
    if (each.p_type != PT_NOTE) continue;
    const std::string_view notes = slice(file_.bytes, each.p_offset, each.p_filesz);
    // mold puts notes that are aligned to 4 bytes in a segment that claims 8.
    if (const auto found = find_note(notes, 4, owner, type)) return found;
    if (const auto found = find_note(notes, each.p_align, owner, type)) return found;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> ElfFile::dynamic_value(std::int64_t tag) const {
  const auto found = std::ranges::find(dynamic_, tag, &Elf64_Dyn::d_tag);
  return found == dynamic_.end() ? std::nullopt : std::optional(found->d_un.d_val);
}

std::string_view ElfFile::dynamic_table(std::int64_t tag) const {
  const auto address = dynamic_value(tag);
  return address ? bytes_at(*address) : std::string_view{};
}

std::vector<std::string_view> ElfFile::dynamic_strings(std::int64_t tag) const {
  const std::string_view table = dynamic_table(DT_STRTAB);
  std::vector<std::string_view> strings;
  for (const Elf64_Dyn& entry : dynamic_) {
    if (entry.d_tag == tag) strings.push_back(string_at(table, entry.d_un.d_val));
  }
  return strings;
}

SymbolSection ElfFile::symbols_of_type(std::uint32_t type) const {
  SymbolSection result;
  for (const Section& each : sections_) {
    if (each.header.sh_type == type && each.header.sh_link < sections_.size()) {
      result.entries = each.bytes;
      result.names = sections_[each.header.sh_link].bytes;
    }
    if (each.header.sh_type == SHT_GNU_versym && type == SHT_DYNSYM) result.versions = each.bytes;
  }
  return result;
}

SymbolSection ElfFile::dynamic_symbols() const {
  if (!sections_.empty()) return symbols_of_type(SHT_DYNSYM);
  return {slice(dynamic_table(DT_SYMTAB), 0, count_dynamic_symbols() * sizeof(Elf64_Sym)),
          slice(dynamic_table(DT_STRTAB), 0, dynamic_value(DT_STRSZ).value_or(0)), dynamic_table(DT_VERSYM)};
}

/// With no section headers only the hash table tells: the last symbol ends the chain of the highest bucket.
std::uint64_t ElfFile::count_dynamic_symbols() const {
  if (const auto chains = read_at<std::uint32_t>(dynamic_table(DT_HASH), 4)) return *chains;
  struct Header {
    std::uint32_t buckets, first_symbol, filter_words, filter_shift;
  };
  const std::string_view table = dynamic_table(DT_GNU_HASH);
  const auto hash = read_at<Header>(table, 0);
  if (!hash) return 0;
  const std::string_view buckets = slice(table, sizeof(Header) + hash->filter_words * 8ULL);
  std::uint64_t last = 0;
  for_each_entry<std::uint32_t>(slice(buckets, 0, hash->buckets * 4ULL),
                                [&](std::uint64_t first, std::size_t) { last = std::max(last, first); });
  if (last < hash->first_symbol) return hash->first_symbol;
  const std::string_view chains = slice(buckets, hash->buckets * 4ULL);
  while ((read_at<std::uint32_t>(chains, (last - hash->first_symbol) * 4).value_or(1) & 1) == 0) ++last;
  return last + 1;
}

}  // namespace profrt::symbolize
