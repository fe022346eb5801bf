#include "runtime/stack/generated_code.h"

#include <algorithm>
#include <utility>

#include "format/hash.h"
#include "runtime/os/try_lock.h"

namespace profrt::stack {

/// Its links follow it, and then its text.
struct GeneratedCode::Range {
  std::atomic<Range*> next_retired;
  os::AddressRange code;
  std::uint64_t serial;
  std::uint16_t text_size;
  std::uint8_t height;

  [[nodiscard]] static unsigned class_for(unsigned height, std::size_t text_size) noexcept {
    return context::Pool::class_for(sizeof(Range) + height * sizeof(Link) + text_size);
  }
  [[nodiscard]] Link* links() noexcept { return reinterpret_cast<Link*>(this + 1); }
  [[nodiscard]] char* text() noexcept { return reinterpret_cast<char*>(links() + height); }
};

bool GeneratedCode::add(context::Pool& pool, base::Rcu& readers, os::AddressRange code,
                        std::string_view text) noexcept {
  if (code.empty()) return true;
  const os::TryLock lock(is_locked_, os::ns_per_second);
  if (!lock) return false;
  const std::uint64_t serial = version_.load(std::memory_order_relaxed) + 1;

  // At each level, the link that leads to the first range that ends after the new one's start.
  std::array<Link*, levels> before{};
  Link* links = first_.data();
  for (unsigned level = levels; level-- > 0;) {
    for (Range* next = nullptr; (next = links[level].load()) != nullptr && next->code.high <= code.low;)
      links = next->links();
    before[level] = &links[level];
  }
  for (Range* old = nullptr; (old = before[0]->load()) != nullptr && old->code.low < code.high;) {
    for (unsigned level = old->height; level-- > 0;) {
      if (before[level]->load() == old) before[level]->store(old->links()[level].load());
    }
    old->next_retired.store(std::exchange(unlinked_, old), std::memory_order_relaxed);
  }
  // Not for each call: it reads every reader's count.
  if (serial % 32 == 0) free_retired(pool, readers);

  // A quarter of each level's ranges reach the next.
  const std::uint64_t random = format::hash_bytes(&serial, sizeof serial, 0) >> 32;
  const unsigned height = 1 + __builtin_ctzll(random | std::uint64_t{1} << 2 * (levels - 1)) / 2;
  auto* const range = static_cast<Range*>(pool.allocate(Range::class_for(height, text.size())));
  if (range != nullptr) {
    range->code = code;
    range->serial = serial;
    range->text_size = static_cast<std::uint16_t>(text.size());
    range->height = static_cast<std::uint8_t>(height);
    std::ranges::copy(text, range->text());
    for (unsigned level = 0; level < height; ++level)
      range->links()[level].store(before[level]->load(), std::memory_order_relaxed);
    for (unsigned level = 0; level < height; ++level) before[level]->store(range, std::memory_order_release);
  }
  version_.store(serial, std::memory_order_release);
  return range != nullptr;
}

void GeneratedCode::free_retired(context::Pool& pool, base::Rcu& readers) noexcept {
  if (!grace_period_.is_over(readers)) return;
  for (Range* range = std::exchange(in_grace_period_, std::exchange(unlinked_, nullptr)); range != nullptr;) {
    Range* const next = range->next_retired.load(std::memory_order_relaxed);
    pool.free(range, Range::class_for(range->height, range->text_size));
    range = next;
  }
  if (in_grace_period_ != nullptr) grace_period_.begin();
}

std::optional<GeneratedCode::Name> GeneratedCode::find(std::uintptr_t address) const noexcept {
  const Link* links = first_.data();
  Range* next = nullptr;
  for (unsigned level = levels; level-- > 0;) {
    while ((next = links[level].load()) != nullptr && next->code.high <= address) links = next->links();
  }
  if (next == nullptr || !next->code.contains(address)) return std::nullopt;
  return Name{next->code, next->serial, {next->text(), next->text_size}};
}

}  // namespace profrt::stack
