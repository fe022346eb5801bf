// Only the headers of the records are read. LLVM's DWARFDebugFrame also decodes every instruction: for the 260,000 FDEs
// of Lean 4.33's library, LLVM 19 takes 590 ms and 800 MB, and this takes 18 ms and 20 MB.

// clang-format off: the macros of <elf.h> would break LLVM's header if they came first.
#include <llvm/DebugInfo/DWARF/DWARFDataExtractor.h>
#include "symbolize/elf/unwind_ranges.h"
// clang-format on

#include <unordered_map>
#include <utility>

#include "symbolize/elf/bytes.h"

namespace profrt::symbolize {
namespace {

/// The half of a DW_EH_PE value that says how a pointer is stored. The other says what it is relative to.
constexpr std::uint8_t storage_mask = 0x0f;

/// Bytes at a known virtual address.
class Record : public llvm::DWARFDataExtractor {
 public:
  Record(std::string_view bytes, std::uint64_t address)
      : DWARFDataExtractor(llvm::StringRef(bytes), true, sizeof(std::uint64_t)), address_(address) {}

  /// No value if the encoding is unknown or the bytes end first.
  std::optional<std::uint64_t> pointer(std::uint64_t& offset, std::uint8_t encoding) const {
    const std::uint64_t start = offset;
    const auto value = getEncodedPointer(&offset, encoding, address_ + offset);
    if (!value || offset == start) return std::nullopt;
    return *value;  // NOLINT(bugprone-optional-value-conversion): LLVM 14 has an Optional of its own.
  }

 private:
  std::uint64_t address_;
};

/// How the FDEs of a CIE store their addresses. `at` stands after the id.
std::optional<std::uint8_t> address_encoding(const Record& cie, std::uint64_t at) {
  const std::uint8_t version = cie.getU8(&at);
  const llvm::StringRef augmentation = cie.getCStrRef(&at);
  cie.getULEB128(&at);                                  // code alignment
  cie.getSLEB128(&at);                                  // data alignment
  version == 1 ? cie.getU8(&at) : cie.getULEB128(&at);  // return address column
  for (const char letter : augmentation) {
    if (letter == 'z') cie.getULEB128(&at);
    if (letter == 'L') cie.getU8(&at);
    if (letter == 'P' && !cie.pointer(at, cie.getU8(&at) & storage_mask)) return std::nullopt;
    if (letter == 'R') return cie.isValidOffset(at) ? std::optional(cie.getU8(&at)) : std::nullopt;
  }
  return llvm::dwarf::DW_EH_PE_absptr;
}

std::optional<std::uint64_t> address_from_index(const ElfFile& file) {
  const Elf64_Phdr* const index = file.segment(PT_GNU_EH_FRAME);
  if (index == nullptr) return std::nullopt;
  const Record header(file.bytes_at(index->p_vaddr), index->p_vaddr);
  std::uint64_t encoding_at = 1;
  std::uint64_t pointer_at = 4;
  return header.pointer(pointer_at, header.getU8(&encoding_at));
}

}  // namespace

UnwindRanges::UnwindRanges(const ElfFile& file) {
  const Section* const section = file.section(".eh_frame");
  const auto address = section != nullptr ? section->header.sh_addr : address_from_index(file);
  if (!address) return;
  const std::string_view records = section != nullptr ? section->bytes : file.bytes_at(*address);

  std::unordered_map<std::uint64_t, std::optional<std::uint8_t>> encodings;
  std::uint64_t next = 0;
  while (const auto length = read_at<std::uint32_t>(records, next)) {
    const std::uint64_t offset = std::exchange(next, next + 4 + *length);
    // A zero length ends the table. A section knows its own end, and may have one in the middle.
    if (*length == 0 && section == nullptr) break;
    const Record record(slice(records, offset + 4, *length), *address + offset + 4);
    std::uint64_t at = 0;
    const std::uint32_t distance_to_cie = record.getU32(&at);
    if (distance_to_cie == 0) {
      if (record.isValidOffset(at) && at != 0) encodings[offset] = address_encoding(record, at);
      continue;
    }
    const auto cie = encodings.find(offset + 4 - distance_to_cie);
    if (cie == encodings.end() || !cie->second) continue;
    const std::uint64_t start = record.pointer(at, *cie->second).value_or(0);
    const std::uint64_t end = start + record.pointer(at, *cie->second & storage_mask).value_or(0);
    if (start != 0 && end > start) ranges_.push_back({start, end});
  }
  std::ranges::sort(ranges_, {}, &CodeRange::start);
}

const CodeRange* UnwindRanges::preceding(std::uint64_t address) const {
  const auto next = std::ranges::upper_bound(ranges_, address, {}, &CodeRange::start);
  return next == ranges_.begin() ? nullptr : &*(next - 1);
}

const CodeRange* UnwindRanges::covering(std::uint64_t address) const {
  const CodeRange* const range = preceding(address);
  return range != nullptr && address < range->end ? range : nullptr;
}

}  // namespace profrt::symbolize
