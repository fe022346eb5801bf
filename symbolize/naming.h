#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "symbolize/symbolizer.h"

namespace profrt::symbolize {

/// All that came of naming one module's addresses.
struct Naming {
  std::vector<InlineChain> chains;
  std::vector<std::string> warnings;
  bool lacks_symbols = false;  ///< It is stripped, and some address has no name because of that.
  bool lacks_lines = false;    ///< It is a program whose own code has no debug info.
};

/// For the way out of an IsolatedWorker. Both ends are the same program, so the layout is free to change.
[[nodiscard]] std::string encode(Naming naming);
[[nodiscard]] Naming decode(std::string_view bytes);

}  // namespace profrt::symbolize
