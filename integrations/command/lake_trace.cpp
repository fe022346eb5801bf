#include "integrations/command/lake_trace.h"

#include <algorithm>
#include <iomanip>
#include <nlohmann/json.hpp>
#include <sstream>

#include "integrations/launch/files.h"

namespace profrt::command {
namespace {

/// Each flag starts at " -". Its value is a word of its own only after a bare name: `-I /a b` but `-I/a b`, `-DX=a b`.
launch::Words split_flags(std::string_view text) {
  launch::Words words;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(" -", 1), text.size());
    const std::string_view flag = text.substr(1, end - 1);
    const std::size_t stop = flag.find_first_of(" /=");
    if (stop != std::string_view::npos && flag[stop] == ' ') {
      words.emplace_back(flag.substr(0, stop));
      words.emplace_back(flag.substr(stop + 1));
    } else {
      words.emplace_back(flag);
    }
    text.remove_prefix(end);
  }
  return words;
}

}  // namespace

std::optional<std::string> logged_command(const std::filesystem::path& output) {
  constexpr std::string_view prompt = ".> ";
  try {
    const auto trace = nlohmann::json::parse(launch::contents(output.string() + ".trace"));
    for (const auto& entry : trace.at("log")) {
      const auto message = entry.at("message").get<std::string>();
      if (message.starts_with(prompt)) return message.substr(prompt.size());
    }
    return std::nullopt;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

std::optional<CompileStep> parse_compile_command(std::string_view command, const std::string& object) {
  const std::size_t suffix = object.rfind(".c.o");
  if (suffix == std::string::npos) return std::nullopt;
  const std::string source = object.substr(0, suffix) + ".c";
  const std::string files = " -c -o " + object + " " + source;
  const std::size_t at = command.find(files);
  if (at == std::string_view::npos) return std::nullopt;
  return CompileStep{std::string(command.substr(0, at)), source, split_flags(command.substr(at + files.size()))};
}

launch::Words parse_response_file(const std::string& text) {
  launch::Words words;
  std::istringstream stream(text);
  for (std::string word; stream >> std::quoted(word);) words.push_back(word);
  return words;
}

std::string format_response_file(const launch::Words& words) {
  std::ostringstream text;
  for (const std::string& word : words) text << std::quoted(word) << '\n';
  return text.str();
}

}  // namespace profrt::command
