#pragma once

#include <new>

#include "runtime/os/memory.h"

namespace profrt::sampler {

/// Room for what the heap or the wall-clock mode keeps for a thread. It takes no resident memory until it is asked for.
/// Signal-safe.
class ModeExtras {
 public:
  ModeExtras() noexcept {}  // NOLINT(modernize-use-equals-default): that would let the storage be zeroed.
  ~ModeExtras() {
    if (destroy_ != nullptr) destroy_(storage_);
  }
  ModeExtras(const ModeExtras&) = delete;
  ModeExtras& operator=(const ModeExtras&) = delete;

  /// The T that is there, or else a new one in the place of whatever was.
  template <typename T>
  [[nodiscard]] T* get() noexcept {
    static_assert(sizeof(T) <= sizeof storage_);
    if (destroy_ != destroy<T>) [[unlikely]] {
      if (destroy_ != nullptr) destroy_(storage_);
      new (storage_) T;
      destroy_ = destroy<T>;
    }
    return std::launder(reinterpret_cast<T*>(storage_));
  }

  /// Forgets the content without destroying it.
  void abandon() noexcept { destroy_ = nullptr; }

 private:
  template <typename T>
  static void destroy(void* object) noexcept {
    static_cast<T*>(object)->~T();
  }

  void (*destroy_)(void*) noexcept = nullptr;
  alignas(16) unsigned char storage_[16 << 10];
};

}  // namespace profrt::sampler
