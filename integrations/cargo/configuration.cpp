#include "integrations/cargo/configuration.h"

#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "integrations/launch/failure.h"
#include "integrations/launch/process.h"

namespace profrt::cargo {
namespace {

namespace fs = std::filesystem;
using launch::Words;

launch::Captured ask_cargo(const Words& arguments, launch::Variables variables = {}) {
  variables.insert({{"CARGO_TERM_COLOR", "never"}, {"NO_COLOR", "1"}});
  launch::Command command{{cargo_program()}, std::move(variables)};
  launch::append(command.words, arguments);
  launch::Captured answer = launch::capture_quietly(command);
  if (WIFSIGNALED(answer.status.wait_status)) std::exit(answer.status.propagate());
  return answer;
}

/// Only cargo knows all the files that it reads and their order. Its command for this is unstable, hence the variable,
/// which the build does not get.
launch::Captured ask_for_wrapper(const Words& options, const char* form) {
  Words arguments = {"-Zunstable-options", "config", "get", "build.rustc-wrapper", form};
  launch::append(arguments, options);
  return ask_cargo(arguments, {{"RUSTC_BOOTSTRAP", "1"}});
}

/// A path in a file starts from the folder above the file's own. Any other starts from the current folder.
fs::path base_of_configured_path(const Words& options) {
  // The answer is `KEY = VALUE # ORIGIN`, and either may hold the same mark.
  const std::string answer = ask_for_wrapper(options, "--show-origin").output;
  constexpr std::string_view mark = " # /";
  for (std::size_t at = answer.find(mark); at != std::string::npos; at = answer.find(mark, at + 1)) {
    const std::size_t start = at + mark.size() - 1;
    const fs::path file = answer.substr(start, answer.rfind('\n') - start);
    if (std::error_code error; is_regular_file(file, error)) return file.parent_path().parent_path();
  }
  return fs::current_path();
}

/// Cargo runs rustc in other folders than this one, where such a path would mean something else.
bool is_relative_path(const std::string& program) {
  return program.find('/') != std::string::npos && !program.starts_with('/');
}

}  // namespace

std::string cargo_program() {
  const std::string cargo = launch::variable("CARGO");
  return cargo.empty() ? "cargo" : cargo;
}

Grammar grammar_of(const std::string& subcommand) {
  const launch::Captured help = ask_cargo({subcommand, "--help"});
  Grammar grammar = grammar_from_help(help.output);
  if (grammar.empty()) {
    std::fputs(help.errors.c_str(), stderr);
    throw launch::Failure(fmt::format("`{}` lists no options. Make that command work first.",
                                      launch::shell_line({cargo_program(), subcommand, "--help"})));
  }
  return grammar;
}

std::string configured_wrapper(const Words& options) {
  // Even an empty one overrides the configuration.
  if (const char* program = std::getenv("RUSTC_WRAPPER")) {
    return is_relative_path(program) ? fs::absolute(program).string() : program;
  }
  const launch::Captured answer = ask_for_wrapper(options, "--format=json-value");
  const auto value = nlohmann::json::parse(answer.output, nullptr, false);
  if (!value.is_string()) {
    if (answer.errors.find("is not set") == std::string::npos) {
      std::fputs(answer.errors.c_str(), stderr);
      launch::note("cargo did not say whether build.rustc-wrapper is set. If it is, name it in RUSTC_WRAPPER too.");
    }
    return {};
  }
  const auto program = value.get<std::string>();
  return is_relative_path(program) ? (base_of_configured_path(options) / program).string() : program;
}

}  // namespace profrt::cargo
