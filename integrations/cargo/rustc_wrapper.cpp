#include "integrations/cargo/rustc_wrapper.h"

#include <fmt/format.h>

#include <fstream>

#include "integrations/launch/files.h"
#include "symbolize/folders.h"

namespace profrt::cargo {
namespace {

using launch::contains;
using launch::Words;

constexpr const char* users_wrapper = "PROFRT_CARGO_INNER_WRAPPER";
constexpr const char* compile_flags = "PROFRT_CARGO_COMPILE_FLAGS";
constexpr const char* link_flags = "PROFRT_CARGO_LINK_FLAGS";
constexpr const char* runtime_version = "PROFRT_CARGO_RUNTIME";

/// As in CARGO_ENCODED_RUSTFLAGS.
constexpr std::string_view separator = "\x1f";

/// The values of an option written as `NAME VALUE` or `NAME=VALUE`.
Words values_of(const Words& line, const std::string& name) {
  Words values;
  for (std::size_t index = 0; index < line.size(); ++index) {
    if (line[index] == name && index + 1 < line.size()) values.push_back(line[index + 1]);
    if (line[index].starts_with(name + "=")) values.push_back(line[index].substr(name.size() + 1));
  }
  return values;
}

std::string last_value_of(const Words& line, const std::string& name) {
  const Words values = values_of(line, name);
  return values.empty() ? "" : values.back();
}

/// Changes when any target's runtime is installed anew.
std::string version_of_runtime(const launch::Installation& installation) {
  symbolize::Paths archives = {installation.require("lib/libprofrt_impl.a")};
  for (const std::filesystem::path& folder : symbolize::entries_of(installation.lib())) {
    if (std::error_code unreadable; exists(folder / archives[0].filename(), unreadable))
      archives.push_back(folder / archives[0].filename());
  }
  Words versions;
  for (const std::filesystem::path& archive : archives)
    versions.push_back(fmt::format("{}-{}", last_write_time(archive).time_since_epoch().count(), file_size(archive)));
  return launch::join(versions, " ");
}

/// Cargo knows neither the flags added here nor the library. But it rebuilds a crate when a variable listed in rustc's
/// dependency file changes.
void depend_on(const std::filesystem::path& dependency_file, const std::vector<const char*>& variables) {
  if (!exists(dependency_file)) return;
  std::ofstream file(dependency_file, std::ios::app);
  for (const char* name : variables) {
    file << "\n# env-dep:" << name << '=';
    for (const char c : launch::variable(name)) file << (c == '\\' ? "\\\\" : c == '\n' ? "\\n" : std::string(1, c));
    file << '\n';
  }
}

}  // namespace

launch::Variables wrapper_variables(const launch::Installation& installation, presets::Preset preset, bool heap,
                                    std::string inner) {
  using presets::Family;
  using presets::Step;
  // Whatever the preset and the manifest say, a profile needs names, and debug info that is in the program itself.
  Words compile = {"-Cstrip=none", "-Csplit-debuginfo=off"};
  launch::append(compile, presets::code_flags(Family::rust, preset, Step::compile, installation));
  Words link = presets::code_flags(Family::rust, preset, Step::link, installation);
  launch::append(link, presets::runtime_flags(installation, heap));

  const std::string self = launch::this_command().string();
  // A run inside another.
  if (inner == self) inner = launch::variable(users_wrapper);
  return {{"RUSTC_WRAPPER", self},
          {users_wrapper, inner},
          {compile_flags, launch::join(compile, separator)},
          {link_flags, launch::join(link, separator)},
          {runtime_version, version_of_runtime(installation)}};
}

bool called_as_wrapper(const Words& line) {
  if (line.empty() || launch::variable(compile_flags).empty()) return false;
  return !line[0].starts_with('-') && !contains({"profrt", "run", "bench", "test"}, line[0]);
}

RustcCall understand_rustc_call(const Words& line) {
  const std::string name = last_value_of(line, "--crate-name");
  const Words types = values_of(line, "--crate-type");
  const bool builds = contains(launch::split(last_value_of(line, "--emit"), ","), "dep-info");
  const bool is_test = contains(line, "--test");
  if (!builds || name.starts_with("build_script_") || contains(types, "proc-macro")) return {};

  // A benchmark or test with `harness = false` has no crate type, which means an executable.
  const bool is_executable = is_test || types.empty() || contains(types, "bin");
  return {
      is_executable ? RustcCall::Product::executable : RustcCall::Product::library,
      std::filesystem::path(last_value_of(line, "--out-dir")) / (name + last_value_of(line, "extra-filename") + ".d"),
      last_value_of(line, "--target")};
}

int wrap_rustc(const Words& line) {
  launch::Command command;
  if (std::string inner = launch::variable(users_wrapper); !inner.empty()) command.words.push_back(std::move(inner));
  launch::append(command.words, line);

  // Cargo moves a line that is too long for the system into a file, one argument a line.
  Words arguments;
  for (const std::string& word : line) {
    launch::append(arguments,
                   word.starts_with('@') ? launch::split(launch::contents(word.substr(1)), "\n") : Words{word});
  }
  const RustcCall call = understand_rustc_call(arguments);
  if (call.product == RustcCall::Product::build_time_code) launch::exec(command);

  // Even for a library, so that a target with no runtime fails before the whole build.
  const auto installation = launch::Installation::of_this_command();
  // A target may be given as the path of its description.
  const auto runtime = call.target.empty()
                           ? installation
                           : installation.for_target(std::filesystem::path(call.target).filename().native());

  std::vector<const char*> inputs = {compile_flags};
  if (call.product == RustcCall::Product::executable) inputs.push_back(link_flags);
  for (const char* name : inputs) launch::append(command.words, launch::split(launch::variable(name), separator));
  std::replace(command.words.begin() + std::ssize(line), command.words.end(), "-L" + installation.lib().string(),
               "-L" + runtime.lib().string());
  if (call.product == RustcCall::Product::executable) inputs.push_back(runtime_version);

  const launch::ExitStatus status = launch::run(command);
  if (status.succeeded()) depend_on(call.dependency_file, inputs);
  return status.propagate();
}

}  // namespace profrt::cargo
