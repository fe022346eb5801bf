#include "runtime/process/copies.h"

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

const Api& elect_leader() noexcept {
  if (profrt_this_copy.has_elected) return leader();
  const Api* chosen = nullptr;
  for_each_copy([&](Copy& copy) {
    if (chosen == nullptr || copy.has_elected) chosen = copy.leader;
  });
  for_each_copy([&](Copy& copy) {
    copy.leader = chosen;
    copy.has_elected = true;
  });
  profrt_this_copy.has_elected = true;
  return leader();
}

}  // namespace profrt::process
