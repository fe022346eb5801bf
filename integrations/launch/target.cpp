#include "integrations/launch/target.h"

#include <fmt/format.h>

#include "integrations/launch/words.h"

namespace profrt::launch {

std::string own_target() {
#ifdef __aarch64__
  constexpr const char* cpu = "aarch64";
#else
  constexpr const char* cpu = "x86_64";
#endif
#ifdef __GLIBC__
  constexpr const char* libc = "gnu";
#else
  constexpr const char* libc = "musl";
#endif
  return fmt::format("{}-linux-{}", cpu, libc);
}

std::string target_named(std::string_view triple) {
  if (triple.starts_with("linux/")) triple.remove_prefix(triple.find('/') + 1);
  if (triple.starts_with("arm64/")) triple = "arm64";
  // Zig puts glibc's version after a dot.
  Words parts = split(triple.substr(0, triple.find('.')), "-");
  if (parts.size() > 1 && parts[0] == "x86" && parts[1] == "64") {
    parts.erase(parts.begin());
    parts[0] = "x86_64";
  }
  if (parts.empty()) return {};
  const bool is_arm = contains({"aarch64", "arm64"}, parts[0]);
  if (!is_arm && !contains({"x86_64", "amd64"}, parts[0])) return {};

  const bool names_libc = parts.back() == "gnu" || parts.back() == "musl";
  const std::string libc = names_libc ? parts.back() : contains(parts, "alpine") ? "musl" : "gnu";
  if (names_libc) parts.pop_back();
  if (parts.size() > 1 && parts.back() != "linux") return {};
  return fmt::format("{}-linux-{}", is_arm ? "aarch64" : "x86_64", libc);
}

std::string rust_triple(std::string_view target) {
  const std::size_t dash = std::min(target.find('-'), target.size());
  return fmt::format("{}-unknown{}", target.substr(0, dash), target.substr(dash));
}

}  // namespace profrt::launch
