#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace profrt::context {

/// Small blocks for the program's names, in a few sizes. It cannot use malloc, which may be the caller.
///
/// Protocol: each size has a lock-free stack of free blocks, whose head carries a counter against ABA. New blocks are
/// cut from the pool's own memory, so a program with few names causes no system call, and then from mapped pages.
/// Memory is never unmapped, a block keeps its size, and a free block's first word is null or another block. So a stale
/// pointer can be followed without a fault. Zeroed memory is an empty pool. All of it is signal-safe.
class Pool {
 public:
  static constexpr std::size_t smallest_block = 64;
  static constexpr unsigned size_classes = 7;

  struct FreeBlock {
    std::atomic<FreeBlock*> next;
  };

  [[nodiscard]] static constexpr std::size_t size_of(unsigned size_class) noexcept {
    return smallest_block << size_class;
  }
  /// `size` is from 1 to the largest class's.
  [[nodiscard]] static constexpr unsigned class_for(std::size_t size) noexcept {
    return size <= smallest_block ? 0 : 64 - __builtin_clzll((size - 1) / smallest_block);
  }

  /// Null if there is no memory.
  [[nodiscard]] void* allocate(unsigned size_class) noexcept;
  void free(void* block, unsigned size_class) noexcept;

  /// The most that was ever in use or free.
  [[nodiscard]] std::size_t bytes_cut() const noexcept { return bytes_cut_.load(std::memory_order_relaxed); }

 private:
  static constexpr std::size_t own_bytes = 256 << 10;
  static constexpr std::size_t segment_bytes = 4 << 20;

  [[nodiscard]] void* cut(std::size_t size) noexcept;

  std::array<std::atomic<std::uint64_t>, size_classes> free_{};
  std::atomic<std::size_t> bytes_cut_{0};
  std::array<std::atomic<char*>, 4096> segments_{};
  alignas(smallest_block) std::array<char, own_bytes> own_{};
};

/// One thread's few free blocks, which it takes and returns with no atomic operation. Not reentrant.
class PoolCache {
 public:
  [[nodiscard]] void* allocate(Pool& pool, unsigned size_class) noexcept {
    Pool::FreeBlock* const block = size_class < cached_classes ? blocks_[size_class] : nullptr;
    if (block == nullptr) [[unlikely]]
      return pool.allocate(size_class);
    blocks_[size_class] = block->next.load(std::memory_order_relaxed);
    --counts_[size_class];
    return block;
  }

  void free(Pool& pool, void* block, unsigned size_class) noexcept {
    if (size_class >= cached_classes || counts_[size_class] >= most) [[unlikely]]
      return pool.free(block, size_class);
    static_cast<Pool::FreeBlock*>(block)->next.store(blocks_[size_class], std::memory_order_relaxed);
    blocks_[size_class] = static_cast<Pool::FreeBlock*>(block);
    ++counts_[size_class];
  }

  void give_back(Pool& pool) noexcept {
    for (unsigned size_class = 0; size_class < cached_classes; ++size_class) {
      while (blocks_[size_class] != nullptr) pool.free(allocate(pool, size_class), size_class);
    }
  }

 private:
  static constexpr unsigned cached_classes = 3;
  static constexpr std::int8_t most = 8;

  std::array<Pool::FreeBlock*, cached_classes> blocks_{};
  std::array<std::int8_t, cached_classes> counts_{};
};

}  // namespace profrt::context
