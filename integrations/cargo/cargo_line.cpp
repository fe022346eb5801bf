#include "integrations/cargo/cargo_line.h"

#include <algorithm>
#include <cctype>
#include <string_view>

#include "integrations/launch/failure.h"

namespace profrt::cargo {
namespace {

constexpr const char* own_profile = "profrt";

bool is_profile_name(const std::string& name) {
  return !name.empty() && std::ranges::all_of(name, [](unsigned char c) {
    return std::isalnum(c) || c >= 0x80 || c == '-' || c == '_';
  });
}

}  // namespace

launch::Words cargo_arguments(const std::string& subcommand, const launch::Words& users_arguments) {
  constexpr std::string_view joined_profile = "--profile=";
  std::string base = subcommand == "run" ? "release" : subcommand;
  launch::Words kept;
  auto word = users_arguments.begin();
  for (; word != users_arguments.end() && *word != "--"; ++word) {
    if (*word == "--release" || *word == "-r") {
      base = "release";
    } else if (*word == "--profile") {
      base = word + 1 == users_arguments.end() ? "" : *++word;
    } else if (word->starts_with(joined_profile)) {
      base = word->substr(joined_profile.size());
    } else {
      kept.push_back(*word);
    }
  }
  kept.insert(kept.end(), word, users_arguments.end());
  if (!is_profile_name(base)) {
    throw launch::Failure(fmt::format("--profile takes the name of a Cargo profile, not '{}'.", base),
                          launch::usage_status);
  }

  launch::Words arguments = {subcommand, "--profile", own_profile};
  if (base != own_profile) {
    launch::append(arguments, {"--config", fmt::format("profile.{}.inherits=\"{}\"", own_profile, base)});
  }
  launch::append(arguments, kept);
  return arguments;
}

}  // namespace profrt::cargo
