#include "runtime/context/suspended.h"

#include <new>
#include <utility>

#include "runtime/os/try_lock.h"

namespace profrt::context {
namespace {

constexpr std::uint64_t lock_timeout_ns = 1'000'000;

}  // namespace

struct SuspendedContexts::Record {
  std::atomic<Record*> next;
  const SuspendedContexts* table;
  const void* fiber;
  Context context;
};

/// A fiber that was moved, against the rules, loses its context and no more. So does one from another copy of the
/// runtime.
SuspendedContexts::Record* SuspendedContexts::record_of(const void* fiber, void* handle) noexcept {
  auto* const record = static_cast<Record*>(handle);
  return record != nullptr && record->fiber == fiber && record->table == this ? record : nullptr;
}

SuspendedContexts::List& SuspendedContexts::list_of(const void* fiber) noexcept {
  return lists_[(reinterpret_cast<std::uintptr_t>(fiber) * 0x9e3779b97f4a7c15 >> 40) % lists_.size()];
}

void SuspendedContexts::suspend(Pool& pool, const void* fiber, void*& handle, Context context) noexcept {
  Record* record = record_of(fiber, handle);
  if (context.empty()) {
    if (record != nullptr) forget(pool, fiber);
    handle = nullptr;
    return;
  }
  if (record == nullptr) {
    handle = record = static_cast<Record*>(pool.allocate(Pool::class_for(sizeof(Record))));
    if (record == nullptr) return clear(pool, nullptr, context);
    record->table = this;
    record->fiber = fiber;
    List& list = list_of(fiber);
    if (const os::TryLock lock{list.is_locked, lock_timeout_ns}) {
      record->next.store(list.first.load(std::memory_order_relaxed), std::memory_order_relaxed);
      list.first.store(record, std::memory_order_relaxed);
    }
  }
  record->context = context;
}

Context SuspendedContexts::resume(const void* fiber, void* handle) noexcept {
  Record* const record = record_of(fiber, handle);
  return record != nullptr ? std::exchange(record->context, {}) : Context{};
}

void SuspendedContexts::forget(Pool& pool, const void* fiber) noexcept {
  List& list = list_of(fiber);
  if (list.first.load(std::memory_order_relaxed) == nullptr) return;
  const os::TryLock lock(list.is_locked, lock_timeout_ns);
  if (!lock) return;
  for (std::atomic<Record*>* link = &list.first; Record* const record = link->load(std::memory_order_relaxed);) {
    if (record->fiber != fiber) {
      link = &record->next;
      continue;
    }
    link->store(record->next.load(std::memory_order_relaxed), std::memory_order_relaxed);
    clear(pool, nullptr, record->context);
    record->fiber = nullptr;
    pool.free(record, Pool::class_for(sizeof(Record)));
  }
}

}  // namespace profrt::context
