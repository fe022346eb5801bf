#include <fmt/format.h>

#include <algorithm>

#include "integrations/manual/writers.h"

namespace profrt::manual {
namespace {

using launch::join;
using launch::shell_line;
using launch::Words;

Words subcommand_names(const CommandSpec& command) {
  Words names;
  for (const CommandSpec& subcommand : command.subcommands) names.push_back(subcommand.path.back());
  return names;
}

/// The start of a description, short enough for a menu.
std::string brief(const std::string& description) {
  return description.substr(0, std::min(description.find("; "), description.find(". ")));
}

std::string backslashed(const std::string& text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string zsh_function_name(const CommandSpec& command) { return fmt::format("_{}", join(command.path, "_")); }

std::string zsh_action(const Option& option) {
  if (!option.choices.empty()) return fmt::format("({})", join(option.choices, " "));
  if (option.value == "DIR") return "_files -/";
  return option.takes_path() ? "_files" : " ";
}

std::string zsh_function(const CommandSpec& command) {
  Words specs;
  for (const Option& option : command.options) {
    for (const std::string& name : option.names) {
      const std::string value = option.value.empty() ? "" : ":value:" + zsh_action(option);
      specs.push_back(fmt::format("*{}[{}]{}", name, backslashed(brief(option.description), "\\[]:"), value));
    }
  }
  std::string dispatch;
  if (command.subcommands.empty()) {
    specs.emplace_back("*:file:_files");
  } else {
    specs.push_back(fmt::format("1:command:({})", join(subcommand_names(command), " ")));
    specs.emplace_back("*::argument:->subcommand");
    dispatch = fmt::format("  [[ $state == subcommand ]] && (( $+functions[{0}_$line[1]] )) && {0}_$line[1]\n",
                           zsh_function_name(command));
  }
  std::string text = zsh_function_name(command) + "() {\n  local context state state_descr line\n  local -A opt_args\n";
  text += "  _arguments -S";
  for (const std::string& spec : specs) text += " \\\n    " + shell_line({spec});
  return text + " && return\n" + dispatch + "}\n\n";
}

std::string fish_quoted(const std::string& text) { return fmt::format("'{}'", backslashed(text, "\\'")); }

}  // namespace

std::string fish_completion(const CommandSpec& command) {
  std::string text;
  for (const CommandSpec* level : flatten(command)) {
    Words tests = {"true"};
    for (auto word = level->path.begin() + 1; word != level->path.end(); ++word) {
      tests.push_back("__fish_seen_subcommand_from " + *word);
    }
    if (!level->subcommands.empty()) {
      tests.push_back("not __fish_seen_subcommand_from " + join(subcommand_names(*level), " "));
    }
    const std::string start =
        fmt::format("complete -c {} -n {}", command.path.front(), fish_quoted(join(tests, "; and ")));
    for (const CommandSpec& subcommand : level->subcommands) {
      text += fmt::format("{} -f -a {} -d {}\n", start, subcommand.path.back(), fish_quoted(subcommand.summary));
    }
    for (const Option& option : level->options) {
      text += start;
      for (const std::string& name : option.names) {
        text += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      }
      if (!option.value.empty()) text += option.takes_path() ? " -r" : " -x";
      if (!option.choices.empty()) text += " -a " + fish_quoted(join(option.choices, " "));
      text += " -d " + fish_quoted(brief(option.description)) + "\n";
    }
  }
  return text;
}

std::string bash_completion(const CommandSpec& command) {
  Words paths;
  std::string values;
  std::string names;
  for (const CommandSpec* level : flatten(command)) {
    const std::string path = join(level->path, "/");
    paths.push_back(path);
    Words all_names;
    for (const Option& option : level->options) {
      launch::append(all_names, option.names);
      if (option.value.empty()) continue;
      const std::string action = option.takes_path() ? "return" : "words=" + shell_line({join(option.choices, " ")});
      for (const std::string& name : option.names) values += fmt::format("    {}:{}) {} ;;\n", path, name, action);
    }
    names += fmt::format("    {}:*:-*) words={} ;;\n", path, shell_line({join(all_names, " ")}));
    if (!level->subcommands.empty()) {
      names += fmt::format("    {}:*) words={} ;;\n", path, shell_line({join(subcommand_names(*level), " ")}));
    }
  }
  // With no reply, bash completes file names.
  return fmt::format(R"(_{0}() {{
  local level={0} word words=
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD-1]}}
  COMPREPLY=()
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    [[ $word == -- ]] && return
    case $level/$word in {1}) level=$level/$word ;; esac
  done
  case $level:$previous in
{2}    *) case $level:$previous:$current in
{3}    esac ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _{0} {0}
)",
                     command.path.front(), join(paths, "|"), values, names);
}

std::string zsh_completion(const CommandSpec& command) {
  std::string text = fmt::format("#compdef {}\n\n", command.path.front());
  for (const CommandSpec* level : flatten(command)) text += zsh_function(*level);
  return text + zsh_function_name(command) + " \"$@\"\n";
}

}  // namespace profrt::manual
