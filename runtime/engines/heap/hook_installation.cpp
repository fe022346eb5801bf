#include "runtime/engines/heap/hook_installation.h"

#include "runtime/libc/loader.h"
#include "runtime/os/proc.h"

namespace profrt::heap {
namespace {

bool may_call(const os::SystemCall& call) noexcept {
  os::CallCheck* const check = os::call_check.load();
  return check == nullptr || check(call);
}

}  // namespace

HooksLink* find_hooks() noexcept {
  std::uintptr_t found = libc::noted_address(libc::main_image(), hooks_note_type);
  // Once it has been used it stays loaded, and so stays the first.
  libc::for_each_noted(hooks_note_type, [&](std::uintptr_t address) { found = found != 0 ? found : address; });
  return reinterpret_cast<HooksLink*>(found);
}

Coverage install(HooksLink& hooks, bool is_late, void (*name_code)(os::AddressRange) noexcept) noexcept {
  unsigned threads = 0;
  os::for_each_thread([&](std::uint32_t) { ++threads; });
  const bool is_alone = threads == 1 || (threads == 0 && !is_late);
  return hooks.install({is_late, is_alone, may_call, name_code});
}

void report_coverage(recording::Recording& recording, std::optional<Coverage> coverage) noexcept {
  using format::Diagnostic;
  // The line that says where the profile is mentions this.
  if (!coverage) return recording.report(Diagnostic::malloc_not_hooked, !recording.settings().quiet);
  if (coverage->is_too_late) recording.report(Diagnostic::allocator_hooked_too_late);
  if (coverage->is_refused) recording.report(Diagnostic::allocator_not_patchable);
  if (coverage->infers_frees) recording.report(Diagnostic::frees_inferred, true);
  if (coverage->misses_saved_pointers) recording.report(Diagnostic::saved_pointers_unhooked);
}

}  // namespace profrt::heap
