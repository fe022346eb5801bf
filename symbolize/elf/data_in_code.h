#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "symbolize/elf/elf_file.h"

namespace profrt::symbolize {

/// Where an aarch64 file has data among its instructions. The mapping symbol `$d` starts data, and `$x` ends it.
class DataInCode {
 public:
  explicit DataInCode(std::span<const ElfFile* const> files);

  [[nodiscard]] bool contains(std::uint64_t address) const;

 private:
  std::map<std::uint64_t, bool> is_data_from_;
};

}  // namespace profrt::symbolize
