#pragma once

#include <array>
#include <atomic>

#include "runtime/context/context.h"

namespace profrt::context {

/// The contexts of fibers that are not running.
///
/// A program may free a fiber without a word, while it still has labels. So each context is also listed under its
/// fiber's address, and goes when another fiber is made there. An allocator reuses addresses, which keeps what is left
/// behind in proportion to the most fibers that ever lived at once.
///
/// Protocol: a record belongs to its fiber, which runs on one thread at a time. Each list has a lock; a thread that
/// cannot get one leaves the list as it is. Zeroed memory is an empty table.
class SuspendedContexts {
 public:
  /// `handle` is a word in the fiber, null at first. Takes over the references.
  void suspend(Pool& pool, const void* fiber, void*& handle, Context context) noexcept;
  /// Gives the references back.
  [[nodiscard]] Context resume(const void* fiber, void* handle) noexcept;
  /// Drops the context of whichever fiber was at this address.
  void forget(Pool& pool, const void* fiber) noexcept;

 private:
  struct Record;
  struct List {
    std::atomic<Record*> first;
    std::atomic<bool> is_locked;
  };

  [[nodiscard]] Record* record_of(const void* fiber, void* handle) noexcept;
  [[nodiscard]] List& list_of(const void* fiber) noexcept;

  std::array<List, 4096> lists_{};
};

}  // namespace profrt::context
