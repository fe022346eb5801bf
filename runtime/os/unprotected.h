#pragma once

#include "runtime/os/elf_image.h"

namespace profrt::os {

/// Makes a part of one segment writable for the length of a scope, whatever the loader made of it. Code stays
/// executable meanwhile, so a system that forbids that leaves it as it is. Signal-safe.
class Unprotected {
 public:
  Unprotected(const ElfImage& image, AddressRange part) noexcept
      : pages_{round_down(part.low, page_size()), round_up(part.high, page_size())} {
    const auto is_in = [&](std::uint32_t flags) {
      return image.segment_around(part.low, flags).contains(part.low, part.high - part.low);
    };
    const Elf64_Phdr* const relro = image.find_segment(PT_GNU_RELRO);
    const bool is_relro = relro != nullptr && pages_.low >= round_down(image.range_of(*relro).low, page_size()) &&
                          pages_.low < round_down(image.range_of(*relro).high, page_size());
    is_writable_ = is_in(PF_W) && !is_relro;
    if (is_writable_ || !is_in(PF_R)) return;
    const auto properties = [&] { return image.find_note("GNU", NT_GNU_PROPERTY_TYPE_0); };
    const int protection = PROT_READ | (is_in(PF_X) ? PROT_EXEC | arch::code_guard(properties) : 0);
    is_writable_ = protect(protection | PROT_WRITE);
    if (is_writable_) restored_ = protection;
  }
  ~Unprotected() {
    if (restored_ != PROT_NONE) (void)protect(restored_);
  }
  Unprotected(const Unprotected&) = delete;
  Unprotected& operator=(const Unprotected&) = delete;

  explicit operator bool() const noexcept { return is_writable_; }

 private:
  [[nodiscard]] bool protect(int protection) const noexcept {
    return os::syscall(SYS_mprotect, pages_.low, pages_.high - pages_.low, protection) == 0;
  }

  AddressRange pages_;
  int restored_ = PROT_NONE;
  bool is_writable_ = false;
};

}  // namespace profrt::os
