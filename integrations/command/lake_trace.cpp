#include "integrations/command/lake_trace.h"

#include <algorithm>
#include <climits>
#include <filesystem>
#include <iomanip>
#include <sstream>

namespace profrt::command {
namespace {

constexpr auto npos = std::string_view::npos;

bool is_there(std::string_view path) {
  std::error_code error;
  return std::filesystem::exists(path, error);
}

/// The end of the longest name of a file or folder that spans the space at `space`, in the path that `text` starts
/// with.
std::size_t end_of_name(std::string_view text, std::size_t space) {
  for (std::size_t end = std::min({text.find('/', space), space + NAME_MAX, text.size()}); end > space; --end) {
    if ((end == text.size() || text[end] == ' ' || text[end] == '/') && is_there(text.substr(0, end))) return end;
  }
  return npos;
}

/// Up to the first space that is not part of a path. One may follow a flag's name, as in `-I/a b`.
std::string_view first_word(std::string_view text) {
  const std::size_t path = text.starts_with('-') ? text.find_first_of("./") : text.starts_with('@') ? 1 : 0;
  std::size_t space = text.find(' ');
  while (space != npos && path < space) {
    const std::size_t end = end_of_name(text.substr(path), space - path);
    if (end == npos) break;
    space = text.find(' ', path + end);
  }
  return text.substr(0, space);
}

/// Whether a flag's value ends inside a C string.
bool has_open_string(std::string_view flag) {
  bool is_open = false;
  for (std::size_t i = flag.find('='); i < flag.size(); ++i) {
    if (flag[i] == '\\' || (!is_open && flag.substr(i).starts_with("'\"'"))) {
      ++i;
    } else if (flag[i] == '"') {
      is_open = !is_open;
    }
  }
  return is_open;
}

/// As the `b` of `-DX=a b` does.
bool continues(std::string_view previous, std::string_view word) {
  if (word.find_first_of("-@/") == 0 || word.starts_with("./") || is_there(word)) return false;
  return previous.find('=') != npos || previous.starts_with("-Wl,");
}

}  // namespace

launch::Words split_logged_command(std::string_view line) {
  launch::Words words;
  for (std::size_t start = 0; (start = line.find_first_not_of(' ', start)) != npos;) {
    const std::string_view word = first_word(line.substr(start));
    const bool is_in_string = !words.empty() && has_open_string(words.back()) && line.find('"', start) != npos;
    if (is_in_string || (!words.empty() && continues(words.back(), word))) {
      const std::size_t gap = line.find_last_not_of(' ', start - 1) + 1;
      words.back() += line.substr(gap, start - gap + word.size());
    } else {
      words.emplace_back(word);
    }
    start += word.size();
  }
  return words;
}

std::vector<launch::Words> logged_commands(std::string_view log) {
  constexpr std::string_view prompt = "trace: .> ";
  std::vector<launch::Words> commands;
  for (const std::string_view line : launch::split(log, "\n")) {
    if (!line.starts_with(prompt)) continue;
    const std::string_view command = line.substr(prompt.size());
    const std::string_view arguments = command.substr(first_word(command).size());
    if (arguments.starts_with(" -o ") || arguments.starts_with(" -c -o ")) {
      commands.push_back(split_logged_command(command));
    }
  }
  return commands;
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
