#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "symbolize/elf/elf_file.h"

namespace profrt::symbolize {

struct CodeRange {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
};

/// The code that each FDE of `.eh_frame` describes. Stripping keeps these, so they bound functions that have no symbol.
class UnwindRanges {
 public:
  explicit UnwindRanges(const ElfFile& file);

  /// In order of address.
  [[nodiscard]] std::span<const CodeRange> all() const { return ranges_; }

  /// The range with the highest start that is not above `address`, or null. It may end before `address`.
  [[nodiscard]] const CodeRange* preceding(std::uint64_t address) const;

  [[nodiscard]] const CodeRange* covering(std::uint64_t address) const;

 private:
  std::vector<CodeRange> ranges_;
};

}  // namespace profrt::symbolize
