#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <sstream>

#include "integrations/manual/writers.h"

namespace profrt::manual {
namespace {

/// Text that roff prints as it is, so that a command can be copied from the page.
std::string roff(const std::string& text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\'' ? "\\(aq" : c == '`' ? "\\(ga" : std::string(1, c);
  }
  return escaped;
}

std::string entries(const CommandSpec& command) {
  std::string page;
  for (const Option& positional : command.positionals) {
    page += fmt::format(".TP\n\\fI{}\\fR\n{}\n", roff(positional.names.front()), roff(positional.description));
  }
  std::string_view group;
  for (const Option& option : command.options) {
    if (!group.empty() && option.group != group) page += fmt::format(".SS {}\n", roff(option.group));
    group = option.group;
    const std::string value = option.value.empty() ? "" : fmt::format(" \\fI{}\\fR", roff(option.value));
    page +=
        fmt::format(".TP\n\\fB{}\\fR{}\n{}\n", roff(launch::join(option.names, ", ")), value, roff(option.description));
  }
  return page;
}

/// Indented lines keep their shape; the others are filled as paragraphs.
std::string prose(const std::string& footer) {
  std::string page;
  bool in_example = false;
  bool in_paragraph = false;
  std::istringstream lines(footer);
  for (std::string line; std::getline(lines, line);) {
    const bool is_example = line.starts_with(' ');
    if (in_example != is_example) page += is_example ? ".EX\n" : ".EE\n";
    if (!line.empty() && !is_example && (!in_paragraph || in_example)) page += ".PP\n";
    if (!line.empty()) page += roff(line) + "\n";
    in_example = is_example;
    in_paragraph = !line.empty();
  }
  return in_example ? page + ".EE\n" : page;
}

}  // namespace

std::string man_page(const CommandSpec& command, const std::string& version, const std::string& closing) {
  const std::string& name = command.path.front();
  std::string title = name;
  std::ranges::transform(title, title.begin(), [](unsigned char c) { return std::toupper(c); });
  const auto commands = flatten(command);

  std::string page = fmt::format(".TH {} 1 \"\" \"profrt {}\"\n.ad l\n.nh\n.SH NAME\n{} \\- {}\n.SH SYNOPSIS\n.nf\n",
                                 roff(title), version, roff(name), roff(command.summary));
  for (const CommandSpec* level : commands) {
    if (level->subcommands.empty()) page += roff(level->usage) + "\n";
  }
  page += fmt::format(".fi\n.SH DESCRIPTION\n{}.SH OPTIONS\n{}", prose(command.footer), entries(command));
  if (!command.subcommands.empty()) page += ".SH COMMANDS\n";
  for (const CommandSpec* level : commands) {
    if (level == &command || !level->subcommands.empty()) continue;
    page += fmt::format(".SS {}\n{}.\n{}{}", roff(launch::join(level->path, " ")), roff(level->summary),
                        entries(*level), prose(level->footer));
  }
  return page + closing;
}

}  // namespace profrt::manual
