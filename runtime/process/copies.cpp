#include "runtime/process/copies.h"

#include <link.h>

#include "runtime/libc/loader.h"

asm(R"(
    .pushsection .note.profrt, "a", @note
    .balign 4
    .long 7, 4, 1
    .asciz "profrt"
    .balign 4
    .long profrt_this_copy - .
    .popsection
)");

namespace profrt::process {

[[gnu::used]] constinit Copy profrt_this_copy = {&own_api, &own_api, false};

namespace {

constexpr std::uint32_t copy_note_type = 1;

template <typename Visit>
void for_each_copy(Visit visit) noexcept {
  libc::for_each_noted(copy_note_type, [&](std::uintptr_t address) { visit(*reinterpret_cast<Copy*>(address)); });
}

}  // namespace

bool follow_lasting_copy() noexcept {
  if (libc::is_in_main_program()) return false;
  // The loader's own list of headers, unlike for_each_noted, needs no probing.
  const auto visit = [](dl_phdr_info* object, std::size_t, void*) {
    const os::ElfImage image{object->dlpi_addr, {object->dlpi_phdr, object->dlpi_phnum}};
    const std::uintptr_t address = libc::noted_address(image, copy_note_type);
    if (address == 0 || address == reinterpret_cast<std::uintptr_t>(&profrt_this_copy)) return address != 0 ? 1 : 0;
    const Copy& copy = *reinterpret_cast<const Copy*>(address);
    if (!libc::is_permanent(image)) return 0;
    profrt_this_copy.leader = copy.leader.load();
    return 1;
  };
  if (!profrt_this_copy.has_elected) dl_iterate_phdr(visit, nullptr);
  return &leader() != &own_api;
}

const Api& elect_leader() noexcept {
  if (profrt_this_copy.has_elected) return leader();
  // The leader so far is the first copy that lasts, or else this one.
  follow_lasting_copy();
  const Api* chosen = &leader();
  for_each_copy([&](Copy& copy) {
    if (copy.has_elected) chosen = copy.leader;
  });
  if (chosen == &own_api) libc::pin_own_library();
  for_each_copy([&](Copy& copy) {
    copy.leader = chosen;
    copy.has_elected = true;
  });
  profrt_this_copy.has_elected = true;
  return leader();
}

}  // namespace profrt::process
