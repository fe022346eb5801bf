// mlockall would make all the runtime's sparse mappings resident, and fail if they brought the process over
// `ulimit -l`. The kernel cannot be told to leave any out, so the hook locks the host's one by one.

#include <sys/mman.h>
#include <sys/resource.h>

#include "runtime/libc/functions.h"
#include "runtime/os/file.h"
#include "runtime/os/memory.h"
#include "runtime/process/state.h"

namespace profrt::process {
namespace {

constexpr const char* maps_path = "/proc/self/maps";

enum class Pass : std::uint8_t { measure, lock, lock_on_fault };

os::AddressRange first_own_part_of(os::AddressRange range) noexcept {
  const auto address = reinterpret_cast<std::uintptr_t>(&state);
  const os::AddressRange globals{std::max(range.low, os::round_up(address, os::page_size())),
                                 std::min(range.high, os::round_down(address + sizeof state, os::page_size()))};
  const os::AddressRange mapped = os::first_own_mapping_in(range);
  return !globals.empty() && globals.low < mapped.low ? globals : mapped;
}

/// Returns the size of the host's mappings.
[[gnu::noinline]] std::uint64_t visit_mappings(Pass pass) noexcept {
  std::uint64_t hosts_bytes = 0;
  os::File(maps_path).for_each_field('\n', [&](std::string_view line) {
    os::AddressRange rest;
    rest.low = base::parse_number(base::take_field(line, '-'), 16).value_or(0);
    rest.high = base::parse_number(base::take_field(line, ' '), 16).value_or(0);
    const bool is_profile = line.ends_with(".profrt") || line.ends_with(".profrt (deleted)");
    while (!rest.empty()) {
      const os::AddressRange own = is_profile ? rest : first_own_part_of(rest);
      const std::uintptr_t size = own.low - rest.low;
      hosts_bytes += size;
      // As with mlockall, a page that cannot be read in is no error.
      if (pass == Pass::lock && size != 0) os::syscall(SYS_mlock, rest.low, size);
      if (pass == Pass::lock_on_fault && size != 0) os::syscall(SYS_mlock2, rest.low, size, MLOCK_ONFAULT);
      if (pass != Pass::measure && !own.empty()) os::syscall(SYS_munlock, own.low, own.high - own.low);
      rest.low = own.high;
    }
    return true;
  });
  return hosts_bytes;
}

bool can_lock_one_by_one(int flags) noexcept {
  return os::may_call(SYS_mlockall, flags | MCL_ONFAULT) && os::may_call(SYS_mlock) && os::may_call(SYS_mlock2) &&
         os::may_call(SYS_munlock) && os::may_call(SYS_read);
}

long lock_all(int flags) noexcept {
  const std::uint64_t hosts_bytes =
      (flags & MCL_CURRENT) != 0 && can_lock_one_by_one(flags) ? visit_mappings(Pass::measure) : 0;
  if (hosts_bytes == 0) return arch::syscall(SYS_mlockall, flags);

  // This asks the kernel's leave and reads nothing in. Before Linux 4.4 it is invalid.
  const long result = arch::syscall(SYS_mlockall, flags | MCL_ONFAULT);
  rlimit limit{};
  os::syscall(SYS_prlimit64, 0, RLIMIT_MEMLOCK, nullptr, &limit);
  if (result != 0 && (result != -ENOMEM || hosts_bytes > limit.rlim_cur)) return arch::syscall(SYS_mlockall, flags);
  visit_mappings((flags & MCL_ONFAULT) != 0 ? Pass::lock_on_fault : Pass::lock);
  return (flags & MCL_FUTURE) != 0 ? arch::syscall(SYS_mlockall, flags & ~MCL_CURRENT) : 0;
}

}  // namespace
}  // namespace profrt::process

extern "C" [[gnu::weak, gnu::visibility("default")]] int mlockall(int flags) noexcept {
  using namespace profrt;
  const long result =
      process::state.router.has_started() ? process::lock_all(flags) : arch::syscall(SYS_mlockall, flags);
  if (result == 0 && (flags & MCL_FUTURE) != 0) os::note_that_new_memory_is_locked();
  return libc::with_errno(result);
}
