#include "integrations/cargo/cargo_line.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <span>

#include "integrations/launch/failure.h"

namespace profrt::cargo {
namespace {

using launch::Words;

constexpr const char* own_profile = "profrt";

bool is_profile_name(const std::string& name) {
  return !name.empty() && std::ranges::all_of(name, [](unsigned char c) {
    return std::isalnum(c) || c >= 0x80 || c == '-' || c == '_';
  });
}

bool is_option(const std::string& word) { return word.size() > 1 && word.starts_with('-'); }

/// One option, apart from any others in its cluster.
struct Option {
  std::string name;
  std::optional<std::string> value = {};
  Words spelling = {};  ///< Words that say this and no more.
};

class LineReader {
 public:
  LineReader(const Words& words, const Grammar& cargos, const Grammar& ours)
      : rest_(words), cargos_(cargos), ours_(ours) {}

  CargoLine read(const std::string& subcommand) && {
    line_.subcommand = subcommand;
    while (!rest_.empty() && rest_.front() != "--") {
      // The first argument of a program ends the options. The name of a test or a benchmark does not.
      if (!is_option(rest_.front()) && subcommand == "run") break;
      const std::string word = next();
      if (word.starts_with("--")) {
        read_long(word);
      } else if (is_option(word)) {
        read_cluster(word);
      } else {
        line_.cargos.push_back(word);
      }
    }
    line_.cargos.insert(line_.cargos.end(), rest_.begin(), rest_.end());
    if (line_.profile.empty()) line_.profile = subcommand == "run" ? "release" : subcommand;
    return std::move(line_);
  }

 private:
  std::string next() {
    std::string word = rest_.front();
    rest_ = rest_.subspan(1);
    return word;
  }

  [[nodiscard]] bool is_ours(const std::string& name) const {
    return ours_.contains(name) && (!cargos_.contains(name) || name == "-h" || name == "--help");
  }

  /// Nothing for an option that neither knows. Cargo will have its say on that.
  [[nodiscard]] std::optional<Takes> takes(const std::string& name) const {
    if (is_ours(name)) return ours_.at(name);
    if (cargos_.contains(name)) return cargos_.at(name);
    // `cargo bench` lacks it.
    return name == "-r" ? std::optional(Takes::nothing) : std::nullopt;
  }

  void read_long(const std::string& word) {
    const std::size_t equals = word.find('=');
    Option option{.name = word.substr(0, equals), .spelling = {word}};
    if (equals != std::string::npos) option.value = word.substr(equals + 1);
    accept(std::move(option));
  }

  /// In `-qrpapp`, the first letter that takes a value has the rest of the word for it.
  void read_cluster(const std::string& word) {
    for (std::size_t index = 1; index < word.size(); ++index) {
      const std::string name = {'-', word[index]};
      const std::string tail = word.substr(index + 1);
      if (tail.empty() || (takes(name) == Takes::nothing && std::isalnum(static_cast<unsigned char>(tail[0])) != 0)) {
        accept({.name = name, .spelling = {name}});
      } else {
        return accept({name, tail.substr(tail.starts_with('=') ? 1 : 0), {name + tail}});
      }
    }
  }

  void accept(Option option) {
    const Takes wanted = takes(option.name).value_or(Takes::nothing);
    if (!option.value && !rest_.empty() &&
        (wanted == Takes::value || (wanted == Takes::optional_value && !is_option(rest_.front())))) {
      option.value = next();
      option.spelling.push_back(*option.value);
    }

    if (is_ours(option.name)) {
      // CLI11 would keep the sign of `-o=DIR`.
      const bool is_short = option.name.size() == 2;
      launch::append(line_.ours, is_short && option.value ? Words{option.name, *option.value} : option.spelling);
    } else if ((option.name == "-r" || option.name == "--release") && !option.value) {
      choose_profile("release");
    } else if (option.name == "--profile") {
      choose_profile(option.value.value_or(""));
    } else {
      launch::append(line_.cargos, option.spelling);
      if (option.name == "--config" || option.name == "-Z") launch::append(line_.configuration, option.spelling);
    }
  }

  void choose_profile(const std::string& name) {
    if (!is_profile_name(name)) {
      throw launch::Failure(fmt::format("--profile takes the name of a Cargo profile, not '{}'.", name),
                            launch::usage_status);
    }
    if (!line_.profile.empty() && line_.profile != name) {
      throw launch::Failure(
          fmt::format("the options ask for two Cargo profiles, {} and {}. Leave one out.", line_.profile, name),
          launch::usage_status);
    }
    line_.profile = name;
  }

  std::span<const std::string> rest_;
  const Grammar& cargos_;
  const Grammar& ours_;
  CargoLine line_;
};

}  // namespace

CargoLine read_line(const std::string& subcommand, const Words& words, const Grammar& cargos, const Grammar& ours) {
  return LineReader(words, cargos, ours).read(subcommand);
}

Words cargo_arguments(const CargoLine& line, bool with_debug_info) {
  Words arguments = {line.subcommand, "--profile", own_profile};
  const auto set = [&](const std::string& setting) {
    launch::append(arguments, {"--config", fmt::format("profile.{}.{}", own_profile, setting)});
  };
  if (line.profile != own_profile) set(fmt::format("inherits=\"{}\"", line.profile));
  // rustc gets its flags from the wrapper. This is for build scripts, which add -g to their C if Cargo sets DEBUG.
  if (with_debug_info) {
    set("debug=1");
    set("package.\"*\".debug=1");
  }
  launch::append(arguments, line.cargos);
  return arguments;
}

}  // namespace profrt::cargo
