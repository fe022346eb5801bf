// The kernel does not say what the CPU clocks read at the exec, and musl's loader notes no time. But the loader's own
// work is as slight as the exec's, so all depends on whether any of the program's code has run before us.

#include "runtime/libc/launcher_time.h"

#include "runtime/libc/loader.h"
#include "runtime/libc/musl/loader_list.h"
#include "runtime/os/dynamic_section.h"
#include "runtime/os/time.h"

namespace profrt::libc {

std::uint64_t launcher_cpu_ns() noexcept {
  const os::ElfImage own = own_image();
  const std::optional<os::ElfImage> vdso = vdso_image();
  // The program's own constructors come after the runtime's.
  const auto may_have_run = [&](const link_map& object) {
    return &object != first_object() && &object != libc_object() && object.l_addr != own.bias &&
           !(vdso && object.l_ld == os::DynamicSection::entries_of(*vdso));
  };
  return is_permanent(own) && find_object(last_settled_object(), may_have_run) == nullptr ? os::process_cpu_ns() : 0;
}

}  // namespace profrt::libc
