#include "symbolize/demangle.h"

#include <iostream>
#include <string>

#include "integrations/command/commands.h"
#include "integrations/launch/failure.h"

namespace profrt::command {

int demangle(bool exact) {
  const auto style = exact ? symbolize::NameStyle::exact : symbolize::NameStyle::shortened;
  std::ios::sync_with_stdio(false);
  std::cin.tie(nullptr);
  for (std::string line; std::cout && std::getline(std::cin, line);) {
    std::cout << symbolize::demangle_text(line, style);
    if (!std::cin.eof()) std::cout << '\n';
    // Whoever types or pipes one line at a time gets each answer at once.
    if (std::cin.rdbuf()->in_avail() <= 0) std::cout.flush();
  }
  if (std::cin.bad()) throw launch::Failure("cannot read standard input.");
  if (!std::cout.flush()) throw launch::Failure("cannot write to standard output.");
  return 0;
}

}  // namespace profrt::command
