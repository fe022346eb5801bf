#include "integrations/cargo/grammar.h"

#include "integrations/launch/words.h"

namespace profrt::cargo {

Grammar grammar_from_help(std::string_view help) {
  // A description that runs over several lines is indented further than this.
  constexpr std::size_t deepest_option = 8;
  Grammar grammar;
  for (const std::string& line : launch::split(help, "\n")) {
    const std::size_t start = line.find_first_not_of(' ');
    if (start == 0 || start > deepest_option || line[start] != '-') continue;

    // As in `-p, --package [<SPEC>]`, `-v, --verbose...` or `--timings[=<FMTS>]`.
    launch::Words names;
    Takes takes = Takes::nothing;
    for (const std::string& word : launch::split(line.substr(start, line.find("  ", start) - start), ", ")) {
      if (!word.starts_with('-')) {
        takes = word.starts_with('<') ? Takes::value : word.starts_with("[<") ? Takes::optional_value : Takes::nothing;
        break;
      }
      names.push_back(word.substr(0, word.find_first_of(".[=")));
    }
    for (const std::string& name : names) grammar.emplace(name, takes);
  }
  return grammar;
}

}  // namespace profrt::cargo
