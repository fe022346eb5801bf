#include "runtime/process/notifications.h"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/libc/loader.h"
#include "runtime/process/threads.h"

namespace profrt::process {
namespace {

using Notify = void (*)(sigval);

/// A stand-in for each of the host's functions, of which there are few. Its value then passes through as it is, and
/// nothing has to be freed when a timer is deleted.
constinit std::array<std::atomic<Notify>, 32> originals{};

[[gnu::noinline]] void enter(Notify original) noexcept {
  if (this_thread.entry != nullptr) return;
  if (threads::Entry* const entry = expect_thread(reinterpret_cast<std::uintptr_t>(original))) enter_new_thread(*entry);
}

/// Ends in a tail call, so that the host's stacks do not show it.
[[gnu::noinline]] void notify(sigval value, std::size_t index) {
  const Notify original = originals[index].load();
  enter(original);
  return original(value);
}

constexpr auto stand_ins = []<std::size_t... Index>(std::index_sequence<Index...>) {
  return std::array<Notify, sizeof...(Index)>{[](sigval value) { notify(value, Index); }...};
}(std::make_index_sequence<originals.size()>());

void substitute(sigevent& event) noexcept {
  const Notify wanted = event.sigev_notify_function;
  if (event.sigev_notify != SIGEV_THREAD || wanted == nullptr ||
      std::ranges::find(stand_ins, wanted) != stand_ins.end())
    return;
  for (std::size_t index = 0; index < originals.size(); ++index) {
    if (Notify known = nullptr; originals[index].compare_exchange_strong(known, wanted) || known == wanted) {
      event.sigev_notify_function = stand_ins[index];
      return;
    }
  }
}

}  // namespace
}  // namespace profrt::process

using namespace profrt;

/// An event that the host can still see is changed only during a recording. The stand-in does all that the original
/// does, so it can stay there.
void profrt_substitute_notification(sigevent* event, int is_hosts_own) {
  if (is_hosts_own == 0 || process::state.recorder.is_on()) process::substitute(*event);
}

/// An older libc has them in librt, which the linker drops if the hooks were all that the host wanted of it.
void* profrt_next_notifier(const char* name) {
  void* const function = libc::find_next_symbol(name);
  return function != nullptr || !libc::open_library("librt.so.1") ? function : libc::find_next_symbol(name);
}
