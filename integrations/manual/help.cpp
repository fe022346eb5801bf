#include "integrations/manual/help.h"

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <sstream>

namespace profrt::manual {
namespace {

using launch::Words;

/// Where CLI11 starts a description. An entry's own indentation is well short of it.
constexpr std::size_t description_column = 30;

std::size_t indentation(const std::string& line) { return std::min(line.find_first_not_of(' '), line.size()); }
bool is_blank(const std::string& line) { return indentation(line) == line.size(); }
bool is_continuation(const std::string& line) { return !is_blank(line) && indentation(line) > description_column / 2; }
std::string squeezed(const std::string& text) { return launch::join(launch::split(text, " "), " "); }

enum class Section : std::uint8_t { prose, positionals, options, subcommands };

Section section_under(const std::string& heading, const std::string& next_line) {
  std::string name = heading;
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  if (name == "positionals:") return Section::positionals;
  if (name == "subcommands:") return Section::subcommands;
  // A group of options may have any heading.
  const bool lists_options = name.ends_with(':') && indentation(next_line) > 0 && squeezed(next_line).starts_with('-');
  return lists_options ? Section::options : Section::prose;
}

/// Where an entry's names and value end. A head too long for its column has its description on the next line.
std::size_t end_of_head(const std::string& line, bool continues) {
  for (std::size_t at = line.find("  ", indentation(line)); at != std::string::npos; at = line.find("  ", at + 1)) {
    if (line[at - 1] != ',' && line[at - 1] != ' ') return at;
  }
  return continues ? line.size() : std::min(description_column, line.size());
}

/// The list of three or more words that ends a description, asides apart: "Colour: auto (default), always or never".
Words listed_choices(const std::string& description) {
  std::string text;
  bool in_aside = false;
  for (const char c : description) {
    if (c == '(' || c == ')') in_aside = c == '(';
    if (c != ')' && !in_aside) text += c == ',' ? " , " : std::string(1, c);
  }
  const Words words = launch::split(text, " ");
  Words choices;
  for (auto word = words.rbegin(); word != words.rend(); ++word) {
    choices.insert(choices.begin(), *word);
    if (++word == words.rend() || (*word != "," && *word != "or")) break;
  }
  return choices.size() >= 3 ? choices : Words{};
}

Option parse_entry(const std::string& head, const std::string& description) {
  Option option{{}, {}, {}, squeezed(description)};
  for (const std::string& word : launch::split(head, " ")) {
    if (option.names.empty() || (word.starts_with('-') && option.value.empty())) {
      launch::append(option.names, launch::split(word.substr(0, word.find('{')), ","));
    } else if (word == "REQUIRED" || word.ends_with(':')) {
      break;  // Constraints follow.
    } else if (option.value.empty()) {
      option.value = word;
    }
  }
  const std::size_t open = option.value.find('{');
  const std::size_t close = option.value.find('}');
  if (open < close && close != std::string::npos) {
    option.choices = launch::split(option.value.substr(open + 1, close - open - 1), ",");
    option.value = launch::join(option.choices, "|");
  } else {
    option.value = option.value.substr(0, option.value.find_first_of(":="));
    if (!option.value.empty()) option.choices = listed_choices(option.description);
  }
  return option;
}

void add_entry(Help& help, Section section, Option entry) {
  if (section == Section::subcommands) {
    Help& subcommand = help.subcommands.emplace_back();
    subcommand.path = help.path;
    subcommand.path.push_back(entry.names.front());
    subcommand.summary = entry.description;
  } else {
    (section == Section::options ? help.options : help.positionals).push_back(std::move(entry));
  }
}

}  // namespace

bool Option::takes_path() const { return value == "FILE" || value == "DIR" || value == "PATH" || value == "BASE"; }

Help parse_help(const Words& path, const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  lines.emplace_back();

  Help help;
  help.path = path;
  std::size_t at = 0;
  const auto is_usage = [](const std::string& line) { return line.find("[OPTIONS]") != std::string::npos; };
  for (; at + 1 < lines.size() && !is_usage(lines[at]); ++at) help.summary = squeezed(help.summary + " " + lines[at]);
  if (is_usage(lines[at])) help.usage = squeezed(launch::join(path, " ") + " " + lines[at].substr(lines[at].find('[')));

  Section section = Section::prose;
  for (++at; at + 1 < lines.size(); ++at) {
    const std::string& line = lines[at];
    if (indentation(line) == 0 && !line.empty()) {
      section = section_under(line, lines[at + 1]);
      if (section != Section::prose) continue;
    }
    if (section == Section::prose || is_blank(line)) {
      help.prose.push_back(is_blank(line) ? "" : line);
      continue;
    }
    const std::size_t split = end_of_head(line, is_continuation(lines[at + 1]));
    std::string description = line.substr(split);
    while (is_continuation(lines[at + 1])) description += lines[++at];
    add_entry(help, section, parse_entry(line.substr(0, split), description));
  }
  return help;
}

std::vector<const Help*> flatten(const Help& help) {
  std::vector<const Help*> all = {&help};
  for (const Help& subcommand : help.subcommands) {
    const auto below = flatten(subcommand);
    all.insert(all.end(), below.begin(), below.end());
  }
  return all;
}

}  // namespace profrt::manual
