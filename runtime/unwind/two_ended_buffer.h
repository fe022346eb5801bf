#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "runtime/os/memory.h"

namespace profrt::unwind {

/// One array that holds the walk in progress at its front and the previous walk at its back, both innermost first, so
/// that keeping the outer part of the previous walk moves nothing. It leaves the counts to its owner. Signal-safe.
///
///     | new entries -> |        free        | previous walk |
///     front()                                               back()
template <typename T, std::size_t InlineCapacity>
class TwoEndedBuffer {
 public:
  TwoEndedBuffer() noexcept : front_(inline_) {}
  ~TwoEndedBuffer() { release(); }
  TwoEndedBuffer(const TwoEndedBuffer&) = delete;
  TwoEndedBuffer& operator=(const TwoEndedBuffer&) = delete;

  [[nodiscard]] T* front() const noexcept { return front_; }
  [[nodiscard]] T* back() const noexcept { return front_ + capacity_; }
  [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }

  [[nodiscard]] bool reserve(std::size_t capacity, std::size_t at_front, std::size_t at_back) noexcept {
    if (capacity <= capacity_) return true;
    auto* larger = static_cast<T*>(os::allocate(capacity * sizeof(T)));
    if (larger == nullptr) return false;
    std::memcpy(larger, front_, at_front * sizeof(T));
    std::memcpy(larger + capacity - at_back, back() - at_back, at_back * sizeof(T));
    release();
    front_ = larger;
    capacity_ = capacity;
    return true;
  }

  /// Makes the `count` new entries the inner part of a walk whose outer part is the last `kept` entries.
  [[gnu::always_inline]] void join(std::size_t count, std::size_t kept) noexcept {
    const T* const from = front_;
    T* const to = back() - kept - count;
    // A wide load of what narrow stores have only just written must wait for them, so the last few go one by one.
    for (const std::size_t rest = count > 4 ? count - 4 : 0; count > rest; --count) to[count - 1] = from[count - 1];
    for (; count >= 2; count -= 2) {
      T pair[2];
      __builtin_memcpy(pair, from + count - 2, sizeof pair);
      __builtin_memcpy(to + count - 2, pair, sizeof pair);
    }
    if (count != 0) to[0] = from[0];
  }

 private:
  void release() noexcept {
    if (front_ != inline_) os::release(front_, capacity_ * sizeof(T));
  }

  T* front_;
  std::size_t capacity_ = InlineCapacity;
  T inline_[InlineCapacity];
};

}  // namespace profrt::unwind
