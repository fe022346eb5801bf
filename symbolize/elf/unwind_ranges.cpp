#include "symbolize/elf/unwind_ranges.h"

#include <unordered_map>
#include <utility>

#include "symbolize/elf/bytes.h"

namespace profrt::symbolize {
namespace {

/// The DW_EH_PE values: the low half says how a pointer is stored, the high half what it is relative to.
enum Encoding : std::uint8_t {
  native = 0x00,
  unsigned_leb = 0x01,
  unsigned_2 = 0x02,
  unsigned_4 = 0x03,
  unsigned_8 = 0x04,
  signed_2 = 0x0a,
  signed_4 = 0x0b,
  signed_8 = 0x0c,
  storage_mask = 0x0f,
  pc_relative = 0x10,
  base_mask = 0x70,
};

/// Reads forward from a known virtual address. Past the end it yields zeros and is no longer `ok`.
class Cursor {
 public:
  Cursor(std::string_view bytes, std::uint64_t address) : bytes_(bytes), address_(address) {}

  [[nodiscard]] bool ok() const { return ok_; }

  template <typename T>
  T fixed() {
    const auto value = read_at<T>(bytes_, offset_);
    offset_ += sizeof(T);
    ok_ = ok_ && value;
    return value.value_or(0);
  }

  std::uint64_t leb() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = fixed<std::uint8_t>();
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) break;
    }
    return value;
  }

  std::string_view string() {
    const std::string_view text = string_at(bytes_, offset_);
    offset_ += text.size() + 1;
    return text;
  }

  std::uint64_t pointer(std::uint8_t encoding) {
    const std::uint64_t base = (encoding & base_mask) == pc_relative ? address_ + offset_ : 0;
    ok_ = ok_ && (encoding & base_mask) <= pc_relative;
    switch (encoding & storage_mask) {
      case native:
      case unsigned_8:
      case signed_8:
        return base + fixed<std::uint64_t>();
      case unsigned_leb:
        return base + leb();
      case unsigned_2:
        return base + fixed<std::uint16_t>();
      case unsigned_4:
        return base + fixed<std::uint32_t>();
      case signed_2:
        return base + fixed<std::int16_t>();
      case signed_4:
        return base + fixed<std::int32_t>();
      default:
        ok_ = false;
        return 0;
    }
  }

 private:
  std::string_view bytes_;
  std::uint64_t address_;
  std::uint64_t offset_ = 0;
  bool ok_ = true;
};

/// How the FDEs of a CIE store their addresses. `cie` stands after the id.
std::optional<std::uint8_t> address_encoding(Cursor cie) {
  const auto version = cie.fixed<std::uint8_t>();
  const std::string_view augmentation = cie.string();
  cie.leb();                                             // code alignment
  cie.leb();                                             // data alignment
  version == 1 ? cie.fixed<std::uint8_t>() : cie.leb();  // return address column
  std::uint8_t encoding = native;
  for (const char letter : augmentation) {
    if (letter == 'z') cie.leb();
    if (letter == 'L') cie.fixed<std::uint8_t>();
    if (letter == 'P') cie.pointer(cie.fixed<std::uint8_t>() & storage_mask);
    if (letter == 'R') encoding = cie.fixed<std::uint8_t>();
  }
  return cie.ok() ? std::optional(encoding) : std::nullopt;
}

std::optional<std::uint64_t> address_from_index(const ElfFile& file) {
  const Elf64_Phdr* const index = file.segment(PT_GNU_EH_FRAME);
  if (index == nullptr) return std::nullopt;
  Cursor header(file.bytes_at(index->p_vaddr), index->p_vaddr);
  header.fixed<std::uint8_t>();
  const auto encoding = header.fixed<std::uint8_t>();
  header.fixed<std::uint16_t>();
  const std::uint64_t address = header.pointer(encoding);
  return header.ok() ? std::optional(address) : std::nullopt;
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
    Cursor record(slice(records, offset + 4, *length), *address + offset + 4);
    const auto distance_to_cie = record.fixed<std::uint32_t>();
    if (distance_to_cie == 0) {
      if (record.ok()) encodings[offset] = address_encoding(record);
      continue;
    }
    const auto cie = encodings.find(offset + 4 - distance_to_cie);
    if (cie == encodings.end() || !cie->second) continue;
    const std::uint64_t start = record.pointer(*cie->second);
    const std::uint64_t end = start + record.pointer(*cie->second & storage_mask);
    if (record.ok() && start != 0 && end > start) ranges_.push_back({start, end});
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
