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
/// Drops what `ThreadContext::capture` returned. Any thread may.
void release_captured(Pool& pool, Context* captured) noexcept;

/// The context that a thread is running in. It lives in static TLS, and only its thread changes it.
///
/// Protocol: a node is complete before it is stored here, and is released only after it has been replaced, so the
/// thread's signal handler can read `tags` at any moment. A call from a handler that has interrupted another call
/// changes nothing. Zeroed memory is an empty context.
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

  /// Makes `next` current, and returns what was. The references go with them.
  [[nodiscard]] Context exchange(const Context& next) noexcept;

  /// When the thread ends.
  void close(Pool& pool) noexcept;

 private:
  class Change;

  [[nodiscard]] Node* make_node(Pool& pool, Node* parent, std::string_view text,
                                std::optional<std::string_view> value) noexcept;

  Context current_;
  PoolCache cache_;
  bool is_changing_ = false;
};

}  // namespace profrt::context
