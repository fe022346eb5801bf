#include "runtime/lean/landmarks.h"

#include <algorithm>
#include <string_view>

#include "runtime/arch/cpu.h"
#include "runtime/unwind/dwarf/eh_frame.h"

namespace profrt::lean {
namespace {

/// In the order of Landmarks. Each lacks its first letter, whose case differs between releases.
constexpr std::array<std::string_view, 2> messages = {"ncomplete case", "ould not find native implementation"};

bool is_message(const os::ElfImage& image, std::uintptr_t address, std::string_view message) noexcept {
  return image.segment_around(address, PF_R).contains(address + 1, message.size()) &&
         std::string_view(reinterpret_cast<const char*>(address + 1), message.size()) == message;
}

}  // namespace

void LandmarkSearch::run(const os::CodeImage& image, std::uintptr_t address, os::AddressRange where) noexcept {
  const os::AddressRange code = image.elf.segment_around(address, PF_R | PF_X);
  const std::uintptr_t end = std::min(code.high, where.high);
  for (std::uintptr_t place = std::max(code.low, where.low); place + arch::address_load_size <= end; ++place) {
    const std::uintptr_t loaded = arch::loaded_address(place);
    for (std::size_t which = 0; loaded != 0 && which < messages.size(); ++which) {
      if (!is_message(image.elf, loaded, messages[which])) continue;
      const std::optional<unwind::Fde> function = unwind::find_fde(image, place);
      // The first one stays, so that a search in progress changes nothing that another thread relies on.
      if (!function || found_[which].high != 0) continue;
      found_[which].low = function->code.low;
      found_[which].high = function->code.high;
    }
  }
  has_run_.store(true, std::memory_order_release);
}

std::optional<Landmarks> LandmarkSearch::result() const noexcept {
  const Landmarks found{{found_[0].low, found_[0].high}, {found_[1].low, found_[1].high}};
  if (found.eval_body.empty() || found.call.empty() || found.call.low == found.eval_body.low) return std::nullopt;
  return found;
}

}  // namespace profrt::lean
