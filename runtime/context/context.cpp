#include "runtime/context/context.h"

#include <cstring>
#include <new>
#include <utility>

#include "runtime/base/text.h"

namespace profrt::context {
namespace {

constexpr unsigned context_class = Pool::class_for(sizeof(Context) + sizeof(Pool::FreeBlock));
static_assert(Pool::class_for(sizeof(Node) + 2 * longest_name + 1) < Pool::size_classes);

/// A context in the pool. It leaves the first word to the pool, since a stale reader of a Node follows that.
struct Stored {
  Pool::FreeBlock link;
  Context context;
};

Context* store(void* block, const Context& context) noexcept {
  if (block == nullptr) return nullptr;
  auto* const stored = static_cast<Stored*>(block);
  stored->link.next.store(nullptr, std::memory_order_relaxed);
  return new (&stored->context) Context(context);
}

void* block_of(Context* stored) noexcept { return reinterpret_cast<char*>(stored) - offsetof(Stored, context); }

void publish(Node*& place, Node* node) noexcept {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  __atomic_store_n(&place, node, __ATOMIC_RELAXED);
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

std::string_view key_of(const Node& label) noexcept {
  std::string_view text = label.text();
  return base::take_field(text, '\0');
}

}  // namespace

void clear(Pool& pool, PoolCache* cache, Context& context) noexcept {
  for (Context level = std::exchange(context, {});;) {
    release(pool, cache, level.tags.region);
    release(pool, cache, level.tags.labels);
    Context* const outer = level.outer;
    if (outer == nullptr) return;
    level = *outer;
    pool.free(block_of(outer), context_class);
  }
}

void release_captured(Pool& pool, Context* captured) noexcept {
  if (captured == nullptr) return;
  clear(pool, nullptr, *captured);
  pool.free(block_of(captured), context_class);
}

/// False in a signal handler that has interrupted another.
class ThreadContext::Change {
 public:
  explicit Change(ThreadContext& thread) noexcept
      : flag_(thread.is_changing_), is_nested_(std::exchange(thread.is_changing_, true)) {
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  ~Change() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    flag_ = is_nested_;
  }
  Change(const Change&) = delete;
  Change& operator=(const Change&) = delete;

  explicit operator bool() const noexcept { return !is_nested_; }

 private:
  bool& flag_;
  bool is_nested_;
};

/// If it succeeds, the node takes over the caller's reference to `parent`.
[[gnu::always_inline]] inline Node* ThreadContext::make_node(Pool& pool, Node* parent, std::string_view text,
                                                             std::optional<std::string_view> value) noexcept {
  const std::size_t size = text.size() + (value ? 1 + value->size() : 0);
  const unsigned size_class = Pool::class_for(sizeof(Node) + size);
  auto* const node = static_cast<Node*>(cache_.allocate(pool, size_class));
  if (node == nullptr) return nullptr;
  auto* const bytes = reinterpret_cast<char*>(node + 1);
  if (!text.empty()) std::memcpy(bytes, text.data(), text.size());
  if (value) bytes[text.size()] = '\0';
  if (value && !value->empty()) std::memcpy(bytes + text.size() + 1, value->data(), value->size());
  node->parent.store(parent, std::memory_order_relaxed);
  node->hash = hash_of(hash_of(parent), value ? std::string_view(bytes, size) : text);
  node->references.store(1, std::memory_order_relaxed);
  node->text_size = static_cast<std::uint16_t>(size);
  node->depth = static_cast<std::uint8_t>(depth_of(parent) + 1);
  node->size_class = static_cast<std::uint8_t>(size_class);
  return node;
}

Node* ThreadContext::begin_region(Pool& pool, std::string_view name) noexcept {
  const Change change(*this);
  if (!change) return nullptr;
  const bool has_room = current_.regions_left_out == 0 && depth_of(current_.tags.region) < deepest_region;
  Node* const node = has_room ? make_node(pool, current_.tags.region, name, std::nullopt) : nullptr;
  if (node != nullptr) {
    publish(current_.tags.region, node);
  } else {
    ++current_.regions_left_out;
  }
  return node;
}

void ThreadContext::end_region(Pool& pool) noexcept {
  const Change change(*this);
  if (!change) return;
  Node* const node = current_.tags.region;
  if (current_.regions_left_out != 0) {
    --current_.regions_left_out;
  } else if (node != nullptr && node->references.load(std::memory_order_acquire) == 1) {
    // Its reference to its parent comes back to us.
    publish(current_.tags.region, node->outer());
    cache_.free(pool, node, node->size_class);
  } else if (node != nullptr) {
    publish(current_.tags.region, retain(node->outer()));
    release(pool, &cache_, node);
  }
}

/// The labels above the key's old one are made again without it, and the new one goes on top, where its next change is
/// cheapest.
bool ThreadContext::set_label(Pool& pool, std::string_view key, std::optional<std::string_view> value) noexcept {
  const Change change(*this);
  if (!change) return true;
  Node* const before = current_.tags.labels;
  Node* old = before;
  while (old != nullptr && key_of(*old) != key) old = old->outer();
  if (old == nullptr && (!value || depth_of(before) == most_labels)) return !value;

  Node* after = retain(old != nullptr ? old->outer() : before);
  const auto push = [&](std::string_view text, std::optional<std::string_view> rest) {
    if (Node* const node = make_node(pool, after, text, rest)) after = node;
  };
  for (const Node* kept = before; old != nullptr && kept != old; kept = kept->outer()) push(kept->text(), std::nullopt);
  if (value) push(key, value);
  publish(current_.tags.labels, after);
  release(pool, &cache_, before);
  return true;
}

Context* ThreadContext::capture(Pool& pool) noexcept {
  const Change change(*this);
  Context* const captured = change ? store(cache_.allocate(pool, context_class), {}) : nullptr;
  if (captured == nullptr) return nullptr;
  captured->tags = {retain(current_.tags.region), retain(current_.tags.labels)};
  captured->regions_left_out = current_.regions_left_out;
  return captured;
}

void ThreadContext::enter(Pool& pool, const Context* captured) noexcept {
  const Change change(*this);
  if (!change) return;
  Context next;
  next.outer = current_.enters_left_out == 0 ? store(cache_.allocate(pool, context_class), current_) : nullptr;
  if (next.outer == nullptr) {
    ++current_.enters_left_out;
    return;
  }
  if (captured != nullptr) {
    next.tags = {retain(captured->tags.region), retain(captured->tags.labels)};
    next.regions_left_out = captured->regions_left_out;
  }
  (void)exchange(next);
}

void ThreadContext::leave(Pool& pool) noexcept {
  const Change change(*this);
  if (!change) return;
  if (current_.enters_left_out != 0) {
    --current_.enters_left_out;
  } else if (current_.outer != nullptr) {
    const Context left = exchange(*current_.outer);
    release(pool, &cache_, left.tags.region);
    release(pool, &cache_, left.tags.labels);
    cache_.free(pool, block_of(left.outer), context_class);
  }
}

Context ThreadContext::exchange(const Context& next) noexcept {
  const Context before = current_;
  publish(current_.tags.region, next.tags.region);
  publish(current_.tags.labels, next.tags.labels);
  current_.outer = next.outer;
  current_.regions_left_out = next.regions_left_out;
  current_.enters_left_out = next.enters_left_out;
  return before;
}

void ThreadContext::close(Pool& pool) noexcept {
  const Change change(*this);
  if (!change) return;
  Context last = exchange({});
  clear(pool, &cache_, last);
  cache_.close(pool);
}

}  // namespace profrt::context
