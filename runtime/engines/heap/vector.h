#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

#include "runtime/os/memory.h"

namespace profrt::heap {

/// An array of plain data that grows by mapping pages, and moves when it does. The caller does the locking. Zeroed
/// memory is an empty one.
template <typename T>
class Vector {
 public:
  /// The first of `count` new elements, which are zeroed unless `reuse` was called. Null if there is no memory.
  [[nodiscard]] T* append(std::size_t count = 1) noexcept {
    if (size_ + count > capacity_ && !grow(size_ + count)) return nullptr;
    size_ += count;
    return &elements_[size_ - count];
  }

  [[nodiscard]] T& operator[](std::size_t index) noexcept { return elements_[index]; }
  [[nodiscard]] std::span<T> all() noexcept { return {elements_, size_}; }
  [[nodiscard]] std::uint32_t size() const noexcept { return static_cast<std::uint32_t>(size_); }

  /// Empties it, and keeps its pages.
  void reuse() noexcept { size_ = 0; }

  void clear() noexcept {
    os::release(elements_, capacity_ * sizeof(T));
    *this = {};
  }

 private:
  [[gnu::noinline, gnu::cold]] bool grow(std::size_t needed) noexcept {
    const std::size_t capacity = std::max<std::size_t>(2 * needed, (64 << 10) / sizeof(T));
    auto* const larger = needed < UINT32_MAX ? static_cast<T*>(os::allocate(capacity * sizeof(T))) : nullptr;
    if (larger == nullptr) return false;
    if (size_ != 0) std::memcpy(static_cast<void*>(larger), elements_, size_ * sizeof(T));
    os::release(elements_, capacity_ * sizeof(T));
    elements_ = larger;
    capacity_ = capacity;
    return true;
  }

  T* elements_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace profrt::heap
