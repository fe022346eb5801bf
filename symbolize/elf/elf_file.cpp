// clang-format off: the macros of <elf.h> would break LLVM's header if they came first.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELF.h>
#include "symbolize/elf/elf_file.h"
// clang-format on

#include <bit>

#include "symbolize/elf/bytes.h"

namespace profrt::symbolize {
namespace {

using Reader = llvm::object::ELF64LEFile;

// These bound the time that a damaged file can cost.
constexpr std::size_t most_segments = 1024;
constexpr std::size_t longest_section_name = 256;

template <typename T>
T or_empty(llvm::Expected<T> result) {
  if (result) return std::move(*result);
  llvm::consumeError(result.takeError());
  return {};
}

std::vector<Elf64_Phdr> read_segments(const Reader& reader) {
  const auto headers = or_empty(reader.program_headers()).take_front(most_segments);
  std::vector<Elf64_Phdr> segments;
  for (const auto& header : headers) segments.push_back(std::bit_cast<Elf64_Phdr>(header));
  return segments;
}

std::vector<Section> read_sections(const Reader& reader) {
  const auto headers = or_empty(reader.sections());
  const llvm::StringRef names = headers.empty() ? "" : or_empty(reader.getSectionStringTable(headers));
  std::vector<Section> sections;
  for (const auto& header : headers) {
    Section& section = sections.emplace_back();
    section.name = string_at(slice(names, header.sh_name, longest_section_name), 0);
    if (header.sh_type != SHT_NOBITS) section.bytes = llvm::toStringRef(or_empty(reader.getSectionContents(header)));
    section.header = std::bit_cast<Elf64_Shdr>(header);
  }
  return sections;
}

/// LLVM's `dynamicEntries` does not check the segment's bounds in every version.
std::vector<Elf64_Dyn> read_dynamic(std::string_view table) {
  std::vector<Elf64_Dyn> entries;
  while (const auto entry = read_at<Elf64_Dyn>(table, entries.size() * sizeof(Elf64_Dyn))) {
    if (entry->d_tag == DT_NULL) break;
    entries.push_back(*entry);
  }
  return entries;
}

/// LLVM's iterator rejects a last note with no padding, which GNU ld writes for a build id of an odd size.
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
  auto reader = Reader::create(file.bytes);
  if (!reader) {
    llvm::consumeError(reader.takeError());
    return std::nullopt;
  }
  const auto& header = reader->getHeader();
  if (!header.checkMagic() || header.getFileClass() != ELFCLASS64 || header.getDataEncoding() != ELFDATA2LSB) {
    return std::nullopt;
  }
  ElfFile elf;
  elf.file_ = std::move(file);
  elf.header_ = std::bit_cast<Elf64_Ehdr>(header);
  elf.segments_ = read_segments(*reader);
  elf.sections_ = read_sections(*reader);
  if (const Elf64_Phdr* const dynamic = elf.segment(PT_DYNAMIC)) elf.dynamic_ = read_dynamic(elf.contents(*dynamic));
  return elf;
}

std::optional<ElfFile> ElfFile::open(const std::filesystem::path& path, std::string* cause, const Sysroot& sysroot) {
  auto file = sysroot.map(path, cause);
  if (!file) return std::nullopt;
  auto elf = parse(std::move(*file));
  if (!elf && cause != nullptr) *cause = "is not a 64-bit ELF file";
  return elf;
}

std::string_view ElfFile::contents(const Elf64_Phdr& segment) const {
  return slice(file_.bytes, segment.p_offset, segment.p_filesz);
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
      return slice(contents(each), address - each.p_vaddr);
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
    // mold puts notes that are aligned to 4 bytes in a segment that claims 8.
    if (const auto found = find_note(contents(each), 4, owner, type)) return found;
    if (const auto found = find_note(contents(each), each.p_align, owner, type)) return found;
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
/// LLVM's `getDynSymtabSize` would read as many buckets as a damaged table claims.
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
