#include "report/model/title.h"

#include <algorithm>
#include <array>

#include "report/text/printable.h"

namespace profrt::model {
namespace {

constexpr std::string_view separators = " =:@[(,;?";

}  // namespace

bool may_be_title(std::string_view text) { return text.find_first_of(separators) != std::string_view::npos; }

bool is_path(std::string_view text) { return text.starts_with('/') || text.starts_with('.'); }

std::string program_in_title(std::string_view command) {
  const std::string_view name = text::base_name(command.substr(0, command.find_first_of(separators)));
  return std::string(name.empty() ? "program" : name);
}

std::string role_in_title(std::string_view command) {
  constexpr std::array role_words{"archiver",  "autovacuum", "background",  "cache",     "checkpointer", "child",
                                  "helper",    "launcher",   "listener",    "loader",    "logger",       "logical",
                                  "main",      "manager",    "master",      "monitor",   "parallel",     "parent",
                                  "pool",      "process",    "replication", "scheduler", "server",       "supervisor",
                                  "walwriter", "worker",     "writer"};
  const std::size_t end = command.find(' ');
  if (end == 0 || end == std::string_view::npos || command[end - 1] != ':') return {};
  std::string role;
  for (command.remove_prefix(end); !command.empty();) {
    const std::string_view word = command.substr(1, command.find(' ', 1) - 1);
    if (std::ranges::count(role_words, word) == 0) break;
    role.append(role.empty() ? ": " : " ").append(word);
    command.remove_prefix(word.size() + 1);
  }
  return role;
}

}  // namespace profrt::model
