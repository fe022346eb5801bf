#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/context/node.h"

namespace profrt::context {

inline constexpr unsigned deepest_region = 255;
inline constexpr unsigned most_labels = 64;

/// All the state of one line of work: a thread's own, or a fiber's. It holds a reference to each thing that it names.
struct Context {
  Tags tags;
  Context* outer = nullptr;            ///< What the last `enter` put aside, in a block of the pool.
  std::uint32_t regions_left_out = 0;  ///< Innermost ones that were too deep, or found no memory.
  std::uint32_t enters_left_out = 0;

  [[nodiscard]] bool empty() const noexcept {
    return tags.region == nullptr && tags.labels == nullptr && outer == nullptr && regions_left_out == 0 &&
           enters_left_out == 0;
  }
};

/// Drops all that `context` holds, and leaves it empty.
void clear(Pool& pool, PoolCache* cache, Context& context) noexcept;
/// Drops what `ThreadContext::capture` returned. Any thread may. One from another copy of the runtime is left alone.
void release_captured(Pool& pool, Context* captured) noexcept;

class SuspendedContexts;

/// A fiber's address, and the word in it that is ours. Both are null for a thread's own stack.
struct FiberHandle {
  const void* address = nullptr;
  void** word = nullptr;
};

/// The context that a thread is running in. Only its thread changes it.
///
/// Protocol: a node is complete before it is stored here, and is released only after it has been replaced, so the
/// thread's signal handler can read `tags` at any moment. A call from a handler that has interrupted another call
/// changes nothing. If that handler leaves by longjmp, the context starts again empty.
class ThreadContext {
 public:
  [[nodiscard]] Tags tags() const noexcept {
    return {__atomic_load_n(&current_.tags.region, __ATOMIC_RELAXED),
            __atomic_load_n(&current_.tags.labels, __ATOMIC_RELAXED)};
  }

  /// Null if the region is left out.
  Node* begin_region(Pool& pool, std::string_view name) noexcept;
  void end_region(Pool& pool) noexcept;

  /// No value removes the key. False if there are too many keys.
  bool set_label(Pool& pool, std::string_view key, std::optional<std::string_view> value) noexcept;

  /// Null stands for an empty context, here and in `enter`.
  [[nodiscard]] Context* capture(Pool& pool) noexcept;
  void enter(Pool& pool, const Context* captured) noexcept;
  void leave(Pool& pool) noexcept;

  /// Gives a new fiber this thread's regions and labels.
  void pass_on(Pool& pool, SuspendedContexts& fibers, FiberHandle fiber) noexcept;
  /// Puts the current context aside for `last`, and takes up that of `next`.
  void switch_fiber(Pool& pool, SuspendedContexts& fibers, FiberHandle last, FiberHandle next) noexcept;

  /// Null if there is no memory. Static TLS is scarce, so it lives in the pool.
  [[nodiscard]] static ThreadContext* create(Pool& pool) noexcept;
  void destroy(Pool& pool) noexcept;
  /// Whether destroying it would lose nothing.
  [[nodiscard]] bool is_idle() const noexcept { return current_.empty() && own_stacks_.empty() && changer_ == nullptr; }

 private:
  class Change;

  [[nodiscard]] Node* make_node(Pool& pool, Node* parent, std::string_view text,
                                std::optional<std::string_view> value) noexcept;

  [[nodiscard]] Context exchange(const Context& next) noexcept;

  Pool::FreeBlock link_{};  ///< See Pool.
  Context current_;
  Context own_stacks_;  ///< That of the thread's own stack, while a fiber runs.
  PoolCache cache_;
  const Change* changer_ = nullptr;
  std::uint8_t refusals_ = 0;
};

}  // namespace profrt::context
