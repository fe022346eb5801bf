#pragma once

#include <cstdlib>
#include <memory>
#include <optional>
#include <string>

namespace profrt::symbolize {

/// Copies and frees a string that a C interface returned.
inline std::optional<std::string> take_malloced(char* text) {
  const std::unique_ptr<char, void (*)(void*)> owner(text, std::free);
  return text == nullptr ? std::nullopt : std::optional<std::string>(text);
}

}  // namespace profrt::symbolize
