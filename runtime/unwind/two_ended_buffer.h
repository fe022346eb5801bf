#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "runtime/sys/memory.h"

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
    auto* larger = static_cast<T*>(sys::allocate(capacity * sizeof(T)));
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
    T* const joined = back() - kept - count;
    for (std::size_t i = count; i-- > 0;) joined[i] = front_[i];
  }

 private:
  void release() noexcept {
    if (front_ != inline_) sys::release(front_, capacity_ * sizeof(T));
  }

  T* front_;
  std::size_t capacity_ = InlineCapacity;
  T inline_[InlineCapacity];
};

}  // namespace profrt::unwind
