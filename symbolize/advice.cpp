#include "symbolize/advice.h"

#include "symbolize/provenance.h"

namespace profrt::symbolize {

std::string_view how_to_get_lines(const std::string& module_path, Language language) {
  const Provenance provenance = provenance_of(module_path);
  if (provenance == Provenance::prebuilt) return "";
  if (provenance == Provenance::distribution) {
    return "Install its debug package, set DEBUGINFOD_URLS, or pass --debug-dir with a folder that holds the debug "
           "file.";
  }
  if (language == Language::lean)
    return "Lean's lines come from the .ilean files that `lake build` leaves in the project.";
  if (module_path.find("/target/profrt/") != std::string::npos)
    return "The minimal preset adds none: run `cargo profrt` without --preset.";
  if (language == Language::rust) {
    return "Use `cargo profrt`, or set debug = \"limited\" and strip = \"none\" in the Cargo profile (rustc: -g).";
  }
  return "Build with -g, or pass --debug-dir with a folder that holds the debug file.";
}

}  // namespace profrt::symbolize
