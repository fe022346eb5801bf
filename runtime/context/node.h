#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "format/hash.h"
#include "runtime/context/pool.h"

namespace profrt::context {

/// Longer names, keys and values are cut.
inline constexpr std::size_t longest_name = 1024;

/// A region inside its parent, or a label on top of its parent's. It never changes while anyone refers to it. Each
/// holds a reference to its parent, and its text follows it in the same block of a Pool.
struct Node {
  std::atomic<Node*> parent;
  /// Of the text and the parent's hash, so it stands for the whole chain. Never 0.
  std::uint64_t hash;
  std::atomic<std::uint32_t> references;
  std::uint16_t text_size;
  std::uint8_t depth;  ///< 1 if it has no parent.
  std::uint8_t size_class;

  /// A region's name, or a label's key and value with a zero byte between them.
  [[nodiscard]] std::string_view text() const noexcept { return {reinterpret_cast<const char*>(this + 1), text_size}; }
  [[nodiscard]] Node* outer() const noexcept { return parent.load(std::memory_order_relaxed); }
};

[[nodiscard]] inline std::uint64_t hash_of(const Node* node) noexcept { return node != nullptr ? node->hash : 0; }
[[nodiscard]] inline std::uint64_t hash_of(std::uint64_t parent_hash, std::string_view text) noexcept {
  return format::hash_bytes(text.data(), text.size(), parent_hash) | 1;
}
[[nodiscard]] inline unsigned depth_of(const Node* node) noexcept { return node != nullptr ? node->depth : 0; }

/// The caller must hold a reference already. Both take null, and are signal-safe.
inline Node* retain(Node* node) noexcept {
  if (node != nullptr) node->references.fetch_add(1, std::memory_order_relaxed);
  return node;
}

[[gnu::noinline]] inline void release(Pool& pool, PoolCache* cache, Node* node) noexcept {
  // The only holder needs no atomic change: nobody else could be retaining it.
  while (node != nullptr && (node->references.load(std::memory_order_acquire) == 1 ||
                             node->references.fetch_sub(1, std::memory_order_acq_rel) == 1)) {
    Node* const parent = node->outer();
    cache != nullptr ? cache->free(pool, node, node->size_class) : pool.free(node, node->size_class);
    node = parent;
  }
}

/// The value of a key among `labels`; empty if it has none.
[[nodiscard]] inline std::string_view value_of(const Node* labels, std::string_view key) noexcept {
  for (; labels != nullptr; labels = labels->outer()) {
    const std::string_view text = labels->text();
    if (text.size() > key.size() && text.starts_with(key) && text[key.size()] == '\0')
      return {text.data() + key.size() + 1, text.size() - key.size() - 1};
  }
  return {};
}

/// Where some work stands: its innermost region and its labels. Either may be null.
struct Tags {
  Node* region = nullptr;
  Node* labels = nullptr;
};

}  // namespace profrt::context
