#include "runtime/unwind/dwarf/eh_frame.h"

#include <algorithm>

#include "runtime/arch/registers.h"

namespace profrt::unwind {
namespace {

using IndexEntry = os::CodeImage::IndexEntry;

/// The content of the length-prefixed entry at `address`.
ByteReader entry_at(os::AddressRange frames, std::uintptr_t address) noexcept {
  ByteReader reader({address, frames.high});
  if (!frames.contains(address)) reader.fail();
  std::uint64_t size = reader.fixed<std::uint32_t>();
  if (size == UINT32_MAX) size = reader.fixed<std::uint64_t>();
  return reader.take(size);
}

/// Fills in the fields that come from the common entry, and returns whether entries have augmentation data.
std::optional<bool> parse_cie(ByteReader cie, Fde& fde) noexcept {
  if (cie.fixed<std::uint32_t>() != 0) return std::nullopt;
  const std::uint8_t version = cie.byte();
  if (version != 1 && version != 3) return std::nullopt;
  ByteReader letters = cie;
  while (cie.byte() != 0) {
  }
  fde.code_factor = cie.uleb();
  fde.data_factor = cie.sleb();
  const std::uint64_t column = version == 1 ? cie.byte() : cie.uleb();
  if (arch::has_link_register ? column > arch::dwarf::return_address : column != arch::dwarf::return_address)
    return std::nullopt;
  if (arch::has_link_register) fde.return_column = column;

  const std::uint8_t first = letters.byte();
  if (first != 'z' && first != 0) return std::nullopt;
  if (first == 'z') {
    ByteReader data = cie.take(cie.uleb());
    for (std::uint8_t letter = letters.byte(); letter != 0; letter = letters.byte()) {
      if (letter == 'R') fde.pointer_encoding = data.byte();
      if (letter == 'P') data.value(data.byte());
      if (letter == 'L') data.byte();
      if (letter == 'S') fde.is_signal_frame = true;
    }
    if (data.failed()) return std::nullopt;
  }
  fde.common_program = cie;
  return cie.failed() ? std::nullopt : std::optional(first == 'z');
}

/// How many of the image's functions start at or before `address`.
std::size_t count_starting_by(const os::CodeImage& image, std::uintptr_t address) noexcept {
  const auto offset = static_cast<std::int64_t>(address - image.index_base);
  return std::ranges::upper_bound(image.index, offset, {}, &IndexEntry::function) - image.index.begin();
}

template <typename Visit>
void for_each_entry(os::AddressRange section, Visit visit) noexcept {
  for (std::uintptr_t address = section.low; section.contains(address, 4);) {
    const std::uint32_t size = os::peek<std::uint32_t>(address);
    if (size != 0) visit(address);
    address += 4 + std::uintptr_t{size};
  }
}

}  // namespace

std::optional<Fde> parse_fde(os::AddressRange frames, std::uintptr_t address) noexcept {
  ByteReader entry = entry_at(frames, address);
  const std::uintptr_t link_place = entry.position();
  const auto link = entry.fixed<std::uint32_t>();
  if (link == 0) return std::nullopt;

  Fde fde;
  const std::optional<bool> has_augmentation = parse_cie(entry_at(frames, link_place - link), fde);
  if (!has_augmentation) return std::nullopt;
  fde.code.low = entry.pointer(fde.pointer_encoding);
  fde.code.high = fde.code.low + entry.value(fde.pointer_encoding);
  if (*has_augmentation) entry.take(entry.uleb());
  fde.program = entry;
  return entry.failed() ? std::nullopt : std::optional(fde);
}

std::optional<Fde> find_fde(const os::CodeImage& image, std::uintptr_t address) noexcept {
  const std::size_t count = count_starting_by(image, address);
  if (count == 0) return std::nullopt;
  const auto fde = parse_fde(image.frames, image.index_base + image.index[count - 1].fde);
  return fde && fde->code.contains(address) ? fde : std::nullopt;
}

bool in_same_uncovered_range(const os::CodeImage& image, std::uintptr_t one, std::uintptr_t other) noexcept {
  return count_starting_by(image, one) == count_starting_by(image, other);
}

bool use_linker_index(os::CodeImage& image) noexcept {
  const Elf64_Phdr* segment = image.elf.find_segment(PT_GNU_EH_FRAME);
  if (segment == nullptr) return false;
  const std::uintptr_t start = image.elf.range_of(*segment).low;
  ByteReader header({start, image.elf.segment_around(start, PF_R).high});

  constexpr std::uint8_t offsets_from_header = 0x3b;
  const std::uint8_t version = header.byte();
  const std::uint8_t section_encoding = header.byte();
  const std::uint8_t count_encoding = header.byte();
  const std::uint8_t table_encoding = header.byte();
  const std::uintptr_t section = header.pointer(section_encoding);
  const std::uint64_t count = header.value(count_encoding);
  const std::uintptr_t table = header.position();
  if (version != 1 || table_encoding != offsets_from_header || count > UINT32_MAX || table % alignof(IndexEntry) != 0 ||
      header.take(count * sizeof(IndexEntry)).failed()) {
    return false;
  }
  image.index = {reinterpret_cast<const IndexEntry*>(table), count};
  image.index_base = start;
  image.frames = image.elf.segment_around(section, PF_R);
  return true;
}

void build_index(os::CodeImage& image, os::AddressRange section) noexcept {
  std::size_t capacity = 0;
  for_each_entry(section, [&](std::uintptr_t) { ++capacity; });
  auto* entries = static_cast<IndexEntry*>(os::allocate(capacity * sizeof(IndexEntry)));
  if (entries == nullptr) return;

  std::size_t count = 0;
  for_each_entry(section, [&](std::uintptr_t address) {
    const auto fde = parse_fde(section, address);
    if (!fde || fde->code.empty()) return;
    entries[count++] = {static_cast<std::int32_t>(fde->code.low - section.low),
                        static_cast<std::int32_t>(address - section.low)};
  });
  std::sort(entries, entries + count, [](const IndexEntry& a, const IndexEntry& b) { return a.function < b.function; });
  image.index = {entries, count};
  image.index_base = section.low;
  image.frames = section;
}

}  // namespace profrt::unwind
