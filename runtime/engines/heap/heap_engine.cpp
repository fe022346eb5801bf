#include "runtime/engines/heap/heap_engine.h"

#include <cstring>
#include <utility>

#include "runtime/arch/stack_switch.h"
#include "runtime/engines/heap/hook_installation.h"
#include "runtime/engines/heap/live_heap.h"
#include "runtime/libc/process.h"
#include "runtime/os/backoff.h"
#include "runtime/os/time.h"
#include "runtime/os/try_lock.h"
#include "runtime/threads/thread_local.h"

/// In arch/entry.S. It calls profrt_hook_allocated_from.
extern "C" [[gnu::visibility("hidden")]] void profrt_hook_allocated(const void* block, std::size_t size) noexcept;

namespace profrt::heap {
namespace {

/// A program may free a block by a pointer with another tag than it was given.
const void* untagged(const void* block) noexcept {
  return reinterpret_cast<const void*>(arch::strip_tag(reinterpret_cast<std::uintptr_t>(block)));
}

using format::Diagnostic;
using recording::Recorder;
using recording::Recording;
using threads::attached_caller;
using threads::this_thread;
using threads::Thread;

constexpr int wipe_on_fork = 18;
/// With this much between samples, a system call for each is no cost to speak of.
constexpr std::uint64_t sparse_bytes = 4096;
constexpr std::uintptr_t stack_needed = 24 << 10;

struct HeapThread {
  static constexpr format::Mode mode = format::Mode::heap;
  HeapThread() noexcept {}  // NOLINT(modernize-use-equals-default): that would let the large buffers be zeroed.

  std::uint64_t samples = 0;
  std::uint32_t id = no_room;  ///< Among the sites' threads.
  LiveHeap::Block last_freed{};
  LiveHeap::Block last_sampled{};
  std::size_t last_sampled_size = 0;
  StackPath path;
  stack::StackCapture stack;
};

/// For profrt_heap_alloc; the hooks have their own.
[[PROFRT_SIGNAL_SAFE_TLS]] constinit thread_local Countdown reported_countdown;

/// The hooks call plain functions.
constinit HeapEngine* hooked_engine = nullptr;

class Lock {
 public:
  explicit Lock(std::atomic<bool>& flag) noexcept : flag_(flag) {
    if (flag.exchange(true, std::memory_order_acquire)) [[unlikely]]
      wait();
  }
  ~Lock() { flag_.store(false, std::memory_order_release); }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

 private:
  [[gnu::noinline]] void wait() noexcept {
    os::Backoff backoff;
    for (int spins = 0; flag_.load(std::memory_order_relaxed) || flag_.exchange(true, std::memory_order_acquire);
         ++spins) {
      arch::spin_pause();
      if (spins > 8) backoff.sleep();
    }
  }

  std::atomic<bool>& flag_;
};

/// Reading the name is a system call, and threads take their names early.
bool should_read_name(std::uint64_t samples, std::uint64_t mean_bytes) noexcept {
  return mean_bytes >= sparse_bytes || samples < 64 || samples % 1024 == 0;
}

/// Another thread's copy of one of our static TLS variables. All lie at the same distances in each thread.
Countdown& in_thread(threads::ThreadLocal& other, Countdown& own) noexcept {
  const std::uintptr_t shift =
      reinterpret_cast<std::uintptr_t>(&other) - reinterpret_cast<std::uintptr_t>(&this_thread);
  return *reinterpret_cast<Countdown*>(reinterpret_cast<std::uintptr_t>(&own) + shift);
}

}  // namespace

struct HeapEngine::Tables {
  /// A child of a raw fork finds it false, and leaves its parent's file alone.
  std::atomic<bool> is_running;
  std::atomic<bool> is_locked;  ///< Guards `live`, but for reading its filter.
  LiveHeap live;
  lean::NameIds lean_ids;
};

struct HeapEngine::Allocation {
  Countdown& countdown;
  const void* block;
  std::size_t size;
  const arch::CallFrame& caller;
  std::size_t skipped;  ///< Innermost frames that are not the program's.
};

bool HeapEngine::is_running() const noexcept {
  const Tables* const tables = tables_.load(std::memory_order_acquire);
  return tables != nullptr && tables->is_running.load(std::memory_order_acquire);
}

[[gnu::cold]] std::optional<Coverage> HeapEngine::hook_allocators(bool is_late) noexcept {
  hooked_engine = this;
  hooks_ = find_hooks();
  if (hooks_ == nullptr) return std::nullopt;
  return install(*hooks_, is_late, [](os::AddressRange code) noexcept {
    recording::Shared& shared = hooked_engine->recorder_.shared;
    (void)shared.code.generated.add(hooked_engine->pool_, shared.readers, code, "profrt_allocator_detour");
  });
}

[[gnu::cold]] bool HeapEngine::carry_over(Recording& recording) noexcept {
  if (!is_running()) return false;
  Tables& tables = *tables_.load(std::memory_order_relaxed);
  const os::SignalsBlocked blocked;
  const os::TryLock lock(tables.is_locked);
  return lock && tables.live.follow({recording, recording.existing_chunk(), pool_});
}

[[gnu::cold]] void HeapEngine::prepare(Recording& recording) noexcept {
  if (tables_ == nullptr) {
    void* const pages = os::allocate(sizeof(Tables));
    if (pages == nullptr) return recording.report(Diagnostic::heap_table_full);
    os::syscall(SYS_madvise, pages, sizeof(Tables), wipe_on_fork);
    tables_ = static_cast<Tables*>(pages);
  }
  // Where samples are far apart they can afford to ask for the mask, which setcontext changes unseen.
  if (recording.settings().heap_sample_bytes >= sparse_bytes) signals::note_that_any_thread_may_block_faults();
  recorder_.shared.carry_heap_over = [](Recording& current) noexcept { return hooked_engine->carry_over(current); };
  report_coverage(recording, hook_allocators(recording.settings().is_late));
  if (hooks_ == nullptr) return;
  hooks_->allocated = profrt_hook_allocated;
  hooks_->freed = [](const void* block) noexcept { hooked_engine->on_free(block); };
  hooks_->kept = [](const void* block) noexcept { hooked_engine->on_failed_realloc(block); };
  hooks_->measured = [](const void* block, std::size_t size) noexcept { hooked_engine->on_usable_size(block, size); };
}

[[gnu::cold]] void HeapEngine::attach(Recording&, Thread& thread, bool) noexcept {
  thread.emplace<HeapThread>();
  // Or its first allocations would only use up the way to the next sample of an earlier recording, or of its parent.
  threads::ThreadLocal* const other = thread.local.load();
  if (other == nullptr) return;
  in_thread(*other, reported_countdown) = {};
  if (hooks_ != nullptr) in_thread(*other, hooks_->own_thread().countdown) = {};
}

[[gnu::cold]] void HeapEngine::start(Recording&, bool) noexcept {
  Tables* const tables = tables_.load();
  if (tables == nullptr) return;
  held_.begin();
  tables->is_running = true;
  if (hooks_ != nullptr) hooks_->filter.store(&tables->live.filter, std::memory_order_release);
}

[[gnu::cold]] void HeapEngine::detach(Recording&, Thread& thread, Occasion) noexcept {
  thread.get<HeapThread>().~HeapThread();
}

[[gnu::cold]] void HeapEngine::stop(Recording&) noexcept {
  Tables* const tables = tables_.load();
  if (tables == nullptr) return;
  tables->live.clear(pool_);
  after_fork();
}

/// Kernels before 4.14 leave the pages as they are.
[[gnu::cold]] void HeapEngine::after_fork() noexcept {
  if (!is_running()) return;
  if (hooks_ != nullptr) hooks_->filter = nullptr;
  // Pages that the host has locked cannot be dropped.
  if (os::syscall(SYS_madvise, tables_.load(), sizeof(Tables), MADV_DONTNEED) != 0)
    std::memset(static_cast<void*>(tables_.load()), 0, sizeof(Tables));
}

template <typename Work>
void HeapEngine::with_tables(Recording& recording, Work work) noexcept {
  Tables& tables = *tables_.load(std::memory_order_relaxed);
  const Lock lock(tables.is_locked);
  const Output out{recording, recording.chunk(), pool_};
  tables.live.follow(out);
  work(tables.live, out);
}

[[gnu::cold]] void HeapEngine::flush(Recording& recording, Thread*) noexcept {
  if (!is_running() || recording.existing_chunk() == nullptr || std::exchange(this_thread.is_in_engine, true)) return;
  with_tables(recording, [](LiveHeap& live, const Output& out) {
    if (out.chunk != nullptr) live.flush(*out.chunk);
  });
  if (recording::Chunk* const chunk = recording.existing_chunk()) held_.log(*chunk);
  this_thread.is_in_engine = false;
}

void HeapEngine::record(const Allocation& allocation) noexcept {
  const Recorder::Guard recording(recorder_);
  if (!recording || !is_running()) return;
  Countdown& countdown = allocation.countdown;
  std::uint64_t mean_bytes = recording->settings().heap_sample_bytes;
  recording::Chunk* const chunk = recording->existing_chunk();
  // A mean below the size of most blocks would leave out none of them.
  if (const std::uint64_t factor = chunk != nullptr ? recording->noted(*chunk, chunk->heap_thinning()) : 1; factor != 1)
    mean_bytes = std::max<std::uint64_t>(mean_bytes, 1024) * std::min<std::uint64_t>(factor, 1 << 20);
  if (countdown.mean_bytes == 0) [[unlikely]] {
    countdown.random = os::monotonic_ns() * 0x2545f4914f6cdd1d ^ reinterpret_cast<std::uintptr_t>(&countdown);
    draw_distance(countdown, mean_bytes);
    if (!countdown.take(allocation.size)) return;
  }
  const Estimate share = estimate(countdown, allocation.size);
  draw_distance(countdown, mean_bytes);
  if (recording->is_paused()) return held_.end();

  Thread* const thread = attached_caller();
  HeapThread* const heap = thread != nullptr ? &thread->get<HeapThread>() : nullptr;
  if (heap != nullptr) {
    const auto intern = [](void* owner, const stack::Function& function) noexcept {
      const Lock lock(static_cast<Tables*>(owner)->is_locked);
      return static_cast<Tables*>(owner)->live.sites.stacks.intern(function);
    };
    Tables* const tables = tables_.load(std::memory_order_relaxed);
    heap->stack.take({recording->code(), {intern, tables, tables->lean_ids}}, this_thread.stacks, allocation.caller);
    if (heap->stack.has_met_unknown_interpreter()) recording->report(Diagnostic::interpreter_unreadable, true);
    if (should_read_name(heap->samples++, mean_bytes)) {
      const threads::ThreadName before = thread->info.name;
      thread->info.read_name();
      // For a process that will be killed, or read while it runs.
      if (chunk != nullptr) held_.log_now_and_then(*chunk);
      if (before != thread->info.name) heap->id = no_room;
    }
  }

  with_tables(*recording, [&](LiveHeap& live, const Output& out) {
    if (out.chunk == nullptr) {
      if (heap != nullptr) heap->path.depth = 0;
      return;
    }
    context::Tags tags = this_thread.tags();
    std::uint32_t site = no_room;
    if (heap != nullptr) {
      if (heap->id == no_room) {
        heap->id = live.sites.thread_of(thread->info);
        if (live.sites.is_told_apart(thread->info)) thread->is_listed.store(true, std::memory_order_relaxed);
      }
      const std::uint32_t node =
          live.sites.stacks.node_of(recording->code(), heap->stack, allocation.skipped, heap->path);
      site = live.sites.site_of(*out.chunk, node, heap->id, tags);
      if (site == no_room) recording->drop_sample(*out.chunk);
    }
    if (site == no_room) [[unlikely]]
      site = live.sites.site_of(*out.chunk, 0, 0, tags = {});
    LiveHeap::Block unused;
    LiveHeap::Block& block = heap != nullptr ? heap->last_sampled : unused;
    block.first = 0;
    if (site != no_room) live.allocate(out, allocation.block, site, tags, share, block);
    if (block.first == 0) recording->report(Diagnostic::heap_table_full);
    if (heap != nullptr) heap->last_sampled_size = allocation.size;
  });
}

void HeapEngine::on_allocation(const Allocation& allocation) noexcept {
  if (!is_running() || std::exchange(this_thread.is_in_engine, true)) return;
  tables_.load(std::memory_order_relaxed)->live.expect(allocation.block);
  if (attached_caller() == nullptr && !this_thread.has_ended) [[unlikely]]
    bind_caller_();

  // A fiber, or a stack that is nearly full, may have no room for a walk. Moving off it costs two system calls.
  const Thread* const thread = this_thread.thread;
  const std::uintptr_t sp = arch::stack_pointer();
  const std::uintptr_t deepest = sp - stack_needed;
  if (thread == nullptr || this_thread.stacks.bounds.reach(deepest).contains(deepest, stack_needed) ||
      thread->own_stack().contains(sp)) [[likely]] {
    record(allocation);
  } else {
    const os::SignalsBlocked blocked;
    arch::call_on_stack(thread->own_stack().high, [&] { record(allocation); });
  }
  this_thread.is_in_engine = false;
}

void HeapEngine::on_free(const void* block) noexcept {
  block = untagged(block);
  if (std::exchange(this_thread.is_in_engine, true)) return;
  tables_.load(std::memory_order_relaxed)->live.expect(block);
  if (const Recorder::Guard recording{recorder_}; recording && is_running()) {
    with_tables(*recording, [&](LiveHeap& live, const Output& out) {
      const LiveHeap::Block freed = live.free(out, block);
      if (Thread* const thread = attached_caller()) thread->get<HeapThread>().last_freed = freed;
    });
  }
  this_thread.is_in_engine = false;
}

[[gnu::cold]] void HeapEngine::on_failed_realloc(const void* block) noexcept {
  block = untagged(block);
  if (std::exchange(this_thread.is_in_engine, true)) return;
  if (const Recorder::Guard recording{recorder_}; recording && is_running() && attached_caller() != nullptr) {
    const LiveHeap::Block freed = std::exchange(this_thread.thread->get<HeapThread>().last_freed, {});
    if (freed.first == reinterpret_cast<std::uintptr_t>(block))
      with_tables(*recording, [&](LiveHeap& live, const Output& out) { live.restore(out, freed); });
  }
  this_thread.is_in_engine = false;
}

void HeapEngine::on_usable_size(const void* block, std::size_t size) noexcept {
  block = untagged(block);
  if (std::exchange(this_thread.is_in_engine, true)) return;
  if (const Recorder::Guard recording{recorder_}; recording && is_running() && attached_caller() != nullptr) {
    HeapThread& heap = this_thread.thread->get<HeapThread>();
    const LiveHeap::Block sampled = std::exchange(heap.last_sampled, {});
    const std::uint64_t asked = std::max<std::uint64_t>(heap.last_sampled_size, 1);
    if (sampled.first == reinterpret_cast<std::uintptr_t>(block) && size > asked) {
      // The sample stands for as many blocks as before.
      const std::uint64_t more = size - asked;
      const std::uint64_t bytes = sampled.bytes / asked * more + sampled.bytes % asked * more / asked;
      with_tables(*recording, [&](LiveHeap& live, const Output& out) { live.grow(out, sampled, bytes); });
    }
  }
  this_thread.is_in_engine = false;
}

void HeapEngine::on_hooked_allocation(const void* block, std::size_t size, const arch::CallFrame& caller) noexcept {
  if (!is_running() || hooks_ == nullptr) return;
  HookThread& thread = hooks_->own_thread();
  on_allocation({thread.countdown, untagged(block), size, caller, thread.own_frames});
}

void HeapEngine::on_reported_allocation(const void* block, std::size_t size, const arch::CallFrame& caller) noexcept {
  if (!is_running() || block == nullptr) return;
  if (hooks_ != nullptr && hooks_->has_counted(block, size)) return;
  if (reported_countdown.take(size)) on_allocation({reported_countdown, untagged(block), size, caller, 0});
}

void HeapEngine::on_reported_free(const void* block) noexcept {
  if (is_running() && block != nullptr && tables_.load(std::memory_order_relaxed)->live.filter.may_hold(block))
    on_free(block);
}

extern "C" void profrt_hook_allocated_from(const void* block, std::size_t size,
                                           const arch::CallFrame& caller) noexcept {
  hooked_engine->on_hooked_allocation(block, size, caller);
}

}  // namespace profrt::heap
