#include "bench/sframe_walk.h"

#include <link.h>
#include <sframe-api.h>

#include <cstdint>
#include <span>

namespace bench {
namespace {

struct Section {
  std::uintptr_t address = 0;
  sframe_decoder_ctx* decoder = nullptr;
};

Section find_section() {
  constexpr std::uint32_t sframe_segment = 0x6474e554;
  Section section;
  dl_iterate_phdr(
      [](dl_phdr_info* program, std::size_t, void* result) {
        for (const ElfW(Phdr) & segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
          if (segment.p_type != sframe_segment) continue;
          const std::uintptr_t address = program->dlpi_addr + segment.p_vaddr;
          int error = 0;
          *static_cast<Section*>(result) = {
              address, sframe_decode(reinterpret_cast<const char*>(address), segment.p_memsz, &error)};
        }
        return 1;
      },
      &section);
  return section;
}

}  // namespace

[[gnu::noinline]] int walk_sframe(void** frames, int most) {
  static const Section section = find_section();
  auto* const own = static_cast<std::uintptr_t*>(__builtin_frame_address(0));
  std::uintptr_t fp = own[0];
  std::uintptr_t pc = own[1];
  auto sp = reinterpret_cast<std::uintptr_t>(own + 2);
  int count = 0;
  while (count < most) {
    frames[count++] = reinterpret_cast<void*>(pc);
    const auto place = static_cast<std::intptr_t>(pc - 1 - section.address);
    sframe_frame_row_entry row;
    if (place != static_cast<std::int32_t>(place) ||
        sframe_find_fre(section.decoder, static_cast<std::int32_t>(place), &row) != 0)
      break;
    int error = 0;
    const bool is_from_fp = sframe_fre_get_base_reg_id(&row, &error) == SFRAME_BASE_REG_FP;
    sp = (is_from_fp ? fp : sp) + sframe_fre_get_cfa_offset(section.decoder, &row, &error);
    const std::int32_t fp_offset = sframe_fre_get_fp_offset(section.decoder, &row, &error);
    if (error == 0) fp = *reinterpret_cast<const std::uintptr_t*>(sp + fp_offset);
    pc = *reinterpret_cast<const std::uintptr_t*>(sp - 8);
  }
  return count;
}

}  // namespace bench
