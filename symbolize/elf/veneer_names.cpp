#include "symbolize/elf/veneer_names.h"

#include <utility>

namespace profrt::symbolize {

std::string_view veneer_target(std::string_view symbol) {
  constexpr std::pair<std::string_view, std::string_view> spellings[] = {{"__AArch64ADRPThunk_", ""},
                                                                         {"__AArch64AbsLongThunk_", ""},
                                                                         {"__AArch64AbsXOLongThunk_", ""},
                                                                         {"__AArch64BTIThunk_", ""},
                                                                         {"__", "_bti_veneer"},
                                                                         {"__", "_veneer"},
                                                                         {"", "$thunk"}};
  for (const auto& [before, after] : spellings) {
    if (symbol.size() <= before.size() + after.size() || !symbol.starts_with(before) || !symbol.ends_with(after))
      continue;
    const std::string_view target = symbol.substr(before.size(), symbol.size() - before.size() - after.size());
    return target.substr(0, target.find('@'));
  }
  return {};
}

}  // namespace profrt::symbolize
