#include "integrations/presets/presets.h"

#include <sstream>
#include <string_view>

#include "preset_table.h"

namespace profrt::presets {

std::vector<std::string> code_flags(Family family, Preset preset, Step step, const launch::Installation& installation) {
  constexpr std::string_view data_placeholder = "<data>";
  std::vector<std::string> flags;
  for (const Addition& addition : additions) {
    if (addition.family != family || addition.step != step || addition.preset > preset) continue;
    std::istringstream list(addition.flags);
    for (std::string flag; std::getline(list, flag, ';');) {
      if (const auto at = flag.find(data_placeholder); at != std::string::npos) {
        flag.replace(at, data_placeholder.size(), installation.data().string());
      }
      flags.push_back(flag);
    }
  }
  return flags;
}

std::vector<std::string> runtime_flags(const launch::Installation& installation, bool heap) {
  std::vector<std::string> flags = {"-L" + installation.lib().string(), "-lprofrt"};
  if (heap) flags.emplace_back("-lprofrt-heap");
  return flags;
}

}  // namespace profrt::presets
