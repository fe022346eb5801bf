#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <filesystem>

#include "symbolize/symbolizer.h"

namespace profrt::symbolize {

inline SourceFrame nameless_frame(const std::filesystem::path& module, std::uint64_t start) {
  SourceFrame frame;
  frame.name = frame.full_name = fmt::format("{}+{:#x}", module.filename().native(), start);
  frame.nameless = true;
  return frame;
}

}  // namespace profrt::symbolize
