#include "runtime/context/pool.h"

#include "runtime/os/memory.h"

namespace profrt::context {
namespace {

// A stack's head is a block's address over its alignment, which takes 42 bits, under a count of the pops.
constexpr std::uint64_t one_pop = std::uint64_t{1} << 42;

Pool::FreeBlock* block_of(std::uint64_t head) noexcept {
  return reinterpret_cast<Pool::FreeBlock*>(head % one_pop * Pool::smallest_block);
}

std::uint64_t with_block(std::uint64_t head, const void* block) noexcept {
  return head - head % one_pop + reinterpret_cast<std::uintptr_t>(block) / Pool::smallest_block % one_pop;
}

}  // namespace

void* Pool::allocate(unsigned size_class) noexcept {
  std::atomic<std::uint64_t>& stack = free_[size_class];
  for (std::uint64_t head = stack.load(std::memory_order_acquire); FreeBlock* const block = block_of(head);) {
    const std::uint64_t rest = with_block(head + one_pop, block->next.load(std::memory_order_relaxed));
    if (stack.compare_exchange_weak(head, rest, std::memory_order_acquire)) return block;
  }
  return cut(size_of(size_class));
}

void Pool::free(void* block, unsigned size_class) noexcept {
  std::atomic<std::uint64_t>& stack = free_[size_class];
  std::uint64_t head = stack.load(std::memory_order_relaxed);
  do {
    static_cast<FreeBlock*>(block)->next.store(block_of(head), std::memory_order_relaxed);
  } while (!stack.compare_exchange_weak(head, with_block(head, block), std::memory_order_release,
                                        std::memory_order_relaxed));
}

/// The pool's own memory and the segments count as one run of bytes. A block that would cross a seam is passed over.
void* Pool::cut(std::size_t size) noexcept {
  for (;;) {
    const std::size_t offset = bytes_cut_.fetch_add(size, std::memory_order_relaxed);
    if (offset + size <= own_bytes) return &own_[offset];
    const std::size_t index = (offset - own_bytes) / segment_bytes;
    const std::size_t within = (offset - own_bytes) % segment_bytes;
    if (offset < own_bytes || within + size > segment_bytes) continue;
    if (index >= segments_.size()) return nullptr;

    char* segment = segments_[index].load(std::memory_order_acquire);
    if (segment != nullptr) return segment + within;
    auto* const mapped = static_cast<char*>(os::allocate(segment_bytes));
    if (mapped == nullptr) return nullptr;
    if (segments_[index].compare_exchange_strong(segment, mapped, std::memory_order_acq_rel)) return mapped + within;
    os::release(mapped, segment_bytes);
    return segment + within;
  }
}

}  // namespace profrt::context
