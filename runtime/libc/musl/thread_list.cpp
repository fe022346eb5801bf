// The part of libc/functions.h that asks musl about its threads.

#include <array>

#include "runtime/libc/functions.h"
#include "runtime/os/memory.h"

namespace profrt::libc {
namespace {

/// Reads nothing of the thread but its tid.
std::uint32_t id_of(pthread_t thread) noexcept {
  clockid_t clock = 0;
  // A thread's clock is its tid, inverted, above three bits.
  return pthread_getcpuclockid(thread, &clock) == 0 ? ~(clock >> 3) : 0;
}

/// The start of what a pthread_t points at. The tid follows, at a place that varies with the release and the CPU.
struct ThreadHead {
  std::uintptr_t self;
  std::uintptr_t unknown;
  /// All threads are in a ring. This is the next one or the one before, depending on the CPU.
  std::uintptr_t neighbour;
  std::array<std::uintptr_t, 9> rest;
};

/// The thread may end meanwhile, and take its memory with it. Only a seccomp filter makes us run that risk.
bool copy_head(std::uintptr_t thread, ThreadHead& head) noexcept {
  if (!os::copy_by_kernel(&head, thread, sizeof head)) {
    if (!os::is_readable(thread, sizeof head)) return false;
    head = os::peek<ThreadHead>(thread);
  }
  return head.self == thread;
}

enum class Found : std::uint8_t { yes, no, ring_changed };

Found search_ring(std::uint32_t tid) noexcept {
  constexpr std::size_t most_threads = 1 << 20;
  const auto own = reinterpret_cast<std::uintptr_t>(pthread_self());
  std::uintptr_t thread = own;
  for (std::size_t count = 0; count < most_threads; ++count) {
    ThreadHead head;
    if (!copy_head(thread, head)) break;
    if (id_of(reinterpret_cast<pthread_t>(&head)) == tid) return Found::yes;
    if (head.neighbour == own) return Found::no;
    // A thread that is ending has left the ring, and is its own neighbour.
    if (head.neighbour == thread) break;
    thread = head.neighbour;
  }
  return Found::ring_changed;
}

}  // namespace

std::uint32_t own_thread_id() noexcept { return id_of(pthread_self()); }

/// musl tells the kernel nothing that would show, and its lock on the ring is out of reach.
bool has_started_thread(std::uint32_t tid) noexcept {
  Found found = Found::ring_changed;
  for (int tries = 0; tries < 8 && found == Found::ring_changed; ++tries) found = search_ring(tid);
  return found == Found::yes;
}

}  // namespace profrt::libc
