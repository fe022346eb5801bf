#include "runtime/context/context.h"

#include <array>
#include <cstring>
#include <new>
#include <utility>

#include "runtime/base/text.h"
#include "runtime/context/suspended.h"

namespace profrt::context {
namespace {

static_assert(Pool::class_for(sizeof(Node) + 2 * longest_name + 1) < Pool::size_classes);

/// A context in the pool. It leaves the first word to the pool, since a stale reader of a Node follows that.
struct Stored {
  Pool::FreeBlock link;
  const Pool* pool;
  Context context;
};
constexpr unsigned context_class = Pool::class_for(sizeof(Stored));

Context* store(const Pool& pool, void* block, const Context& context) noexcept {
  if (block == nullptr) return nullptr;
  auto* const stored = static_cast<Stored*>(block);
  stored->link.next.store(nullptr, std::memory_order_relaxed);
  stored->pool = &pool;
  return new (&stored->context) Context(context);
}

Stored* block_of(const Context* stored) noexcept {
  return reinterpret_cast<Stored*>(reinterpret_cast<std::uintptr_t>(stored) - offsetof(Stored, context));
}

/// Two libraries that each hold the runtime have a pool each until a recording starts.
bool is_from(const Pool& pool, const Context* captured) noexcept {
  return captured != nullptr && block_of(captured)->pool == &pool;
}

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
  if (!is_from(pool, captured)) return;
  clear(pool, nullptr, *captured);
  pool.free(block_of(captured), context_class);
}

/// False in a signal handler that has interrupted another.
class ThreadContext::Change {
 public:
  explicit Change(ThreadContext& thread) noexcept : thread_(thread), interrupted_(thread.changer_) {
    if (interrupted_ != nullptr) [[unlikely]]
      look_for_longjmp();
    if (interrupted_ == nullptr) thread.changer_ = this;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  ~Change() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (interrupted_ != nullptr) return;
    thread_.changer_ = nullptr;
    thread_.refusals_ = 0;
  }
  Change(const Change&) = delete;
  Change& operator=(const Change&) = delete;

  explicit operator bool() const noexcept { return interrupted_ == nullptr; }

 private:
  /// The other call is gone if this one has its very place on the stack, or if no handler would have made so many. What
  /// it left may be half changed, and is dropped without being freed.
  [[gnu::noinline]] void look_for_longjmp() noexcept {
    if (interrupted_ != this && ++thread_.refusals_ < 64) return;
    (void)thread_.exchange({});
    thread_.cache_ = {};
    interrupted_ = nullptr;
  }

  ThreadContext& thread_;
  const Change* interrupted_;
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

/// The keys are in order, so that one set of labels has one hash. Those above the key's place are made again.
[[gnu::cold]] bool ThreadContext::set_label(Pool& pool, std::string_view key,
                                            std::optional<std::string_view> value) noexcept {
  const Change change(*this);
  if (!change) return true;
  Node* const before = current_.tags.labels;
  std::array<const Node*, most_labels> above;
  std::size_t count = 0;
  Node* below = before;
  for (; below != nullptr && key_of(*below) > key; below = below->outer()) above[count++] = below;
  if (below != nullptr && key_of(*below) == key) {
    if (value == base::skip(below->text(), key.size() + 1)) return true;
    below = below->outer();
  } else if (!value || depth_of(before) == most_labels) {
    return !value;
  }

  Node* after = retain(below);
  for (std::size_t left = count + (value ? 1 : 0); left-- > 0;) {
    const bool is_new = left == count;
    Node* const node = make_node(pool, after, is_new ? key : above[left]->text(), is_new ? value : std::nullopt);
    if (node != nullptr) after = node;
  }
  publish(current_.tags.labels, after);
  release(pool, &cache_, before);
  return true;
}

Context* ThreadContext::capture(Pool& pool) noexcept {
  const Change change(*this);
  Context* const captured = change ? store(pool, cache_.allocate(pool, context_class), {}) : nullptr;
  if (captured == nullptr) return nullptr;
  captured->tags = {retain(current_.tags.region), retain(current_.tags.labels)};
  captured->regions_left_out = current_.regions_left_out;
  return captured;
}

void ThreadContext::enter(Pool& pool, const Context* captured) noexcept {
  const Change change(*this);
  if (!change) return;
  Context next;
  next.outer = current_.enters_left_out == 0 ? store(pool, cache_.allocate(pool, context_class), current_) : nullptr;
  if (next.outer == nullptr) {
    ++current_.enters_left_out;
    return;
  }
  if (is_from(pool, captured)) {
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

void ThreadContext::pass_on(Pool& pool, SuspendedContexts& fibers, FiberHandle fiber) noexcept {
  if (const Change change{*this})
    fibers.suspend(pool, fiber.address, *fiber.word, {{retain(current_.tags.region), retain(current_.tags.labels)}});
}

void ThreadContext::switch_fiber(Pool& pool, SuspendedContexts& fibers, FiberHandle last, FiberHandle next) noexcept {
  const Change change(*this);
  if (!change) return;
  const Context left =
      exchange(next.word != nullptr ? fibers.resume(next.address, *next.word) : std::exchange(own_stacks_, {}));
  if (last.word != nullptr) return fibers.suspend(pool, last.address, *last.word, left);
  own_stacks_ = left;
}

ThreadContext* ThreadContext::create(Pool& pool) noexcept {
  auto* const thread = static_cast<ThreadContext*>(pool.allocate(Pool::class_for(sizeof(ThreadContext))));
  if (thread == nullptr) return nullptr;
  // Another thread's allocation that is about to fail may still read the first word.
  thread->link_.next.store(nullptr, std::memory_order_relaxed);
  thread->current_ = thread->own_stacks_ = {};
  thread->cache_ = {};
  thread->changer_ = nullptr;
  thread->refusals_ = 0;
  return thread;
}

void ThreadContext::destroy(Pool& pool) noexcept {
  if (changer_ != nullptr) return;
  clear(pool, nullptr, current_);
  clear(pool, nullptr, own_stacks_);
  cache_.give_back(pool);
  pool.free(this, Pool::class_for(sizeof(ThreadContext)));
}

}  // namespace profrt::context
