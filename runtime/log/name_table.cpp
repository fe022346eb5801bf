#include "runtime/log/name_table.h"

#include <algorithm>

#include "format/hash.h"

namespace profrt::log {

std::uint32_t NameTable::intern(std::uint32_t number, std::string_view text) noexcept {
  std::uint32_t added = 0;
  for (std::size_t place = format::hash_bytes(text.data(), text.size(), std::uint64_t{number} << 32) >> 32;; ++place) {
    std::atomic<std::uint32_t>& slot = slots_[place % slots_.size()];
    std::uint32_t id = slot.load(std::memory_order_acquire);
    if (id == 0) {
      if (added == 0) added = add(number, text);
      if (added == 0 || slot.compare_exchange_strong(id, added, std::memory_order_acq_rel)) return added;
    }
    if (entry(id).number == number && this->text(id) == text) return id;
  }
}

std::uint32_t NameTable::add(std::uint32_t number, std::string_view text) noexcept {
  const std::uint64_t index = count_.fetch_add(1, std::memory_order_relaxed);
  const std::uint64_t offset = text_used_.fetch_add(text.size(), std::memory_order_relaxed);
  if (index >= capacity || offset + text.size() > texts_.size()) return 0;
  std::ranges::copy(text, texts_.begin() + offset);
  entries_[index].number = number;
  entries_[index].text_offset = static_cast<std::uint32_t>(offset);
  entries_[index].text_size = static_cast<std::uint32_t>(text.size());
  return static_cast<std::uint32_t>(index + 1);
}

}  // namespace profrt::log
