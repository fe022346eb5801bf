#include "integrations/command/lake_rebuild.h"

#include <algorithm>
#include <fstream>
#include <functional>

#include "integrations/command/lake_trace.h"
#include "integrations/launch/failure.h"
#include "integrations/launch/files.h"

namespace profrt::command {
namespace {

namespace fs = std::filesystem;
using launch::contents;
using launch::Words;

/// A command, and a stamp beside its output that says what the output was last made from.
struct Job {
  fs::path output;
  launch::Command command;
  std::string inputs;

  [[nodiscard]] fs::path stamp() const { return output.string() + ".inputs"; }
  [[nodiscard]] bool is_done() const { return exists(output) && contents(stamp()) == inputs; }
};

/// Changes whenever Lake makes `original` anew.
std::string version_of(const fs::path& original) {
  return fmt::format("{}\n", last_write_time(original).time_since_epoch().count());
}

bool run_jobs(std::vector<Job> jobs, const char* doing) {
  std::erase_if(jobs, [](const Job& job) { return job.is_done(); });
  if (jobs.empty()) return true;
  launch::note(fmt::format("{} {} file{} with the preset's flags", doing, jobs.size(), jobs.size() == 1 ? "" : "s"));
  std::vector<launch::Command> commands;
  for (const Job& job : jobs) {
    fs::remove(job.stamp());
    commands.push_back(job.command);
  }
  if (!launch::run_in_parallel(commands)) return false;
  for (const Job& job : jobs) std::ofstream(job.stamp()) << job.inputs;
  return true;
}

/// Nothing for a word that is not a module's object, such as a library or a flag.
std::optional<Job> compile_job(const std::string& object, const fs::path& folder, const Rebuild& how) {
  const auto logged = logged_command(object);
  const auto step = logged ? parse_compile_command(*logged, object) : std::nullopt;
  if (!step) return std::nullopt;
  const fs::path output =
      folder / fmt::format("{}-{:016x}.o", step->source.stem().string(), std::hash<std::string>{}(object));
  Words words = {step->compiler, "-c", "-o", output.string(), step->source.string()};
  launch::append(words, step->flags);
  launch::append(words, how.compile_flags);
  return Job{output, {words, how.variables}, version_of(object) + launch::shell_line(words)};
}

}  // namespace

std::optional<fs::path> rebuild(const fs::path& executable, const Rebuild& how) {
  const std::string link_command = logged_command(executable).value_or("");
  const std::size_t linker_end = link_command.find(" -o " + executable.string() + " @");
  if (linker_end == std::string::npos) return std::nullopt;

  // As deep as `bin`, so that paths relative to the executable still hold.
  const fs::path folder = executable.parent_path().parent_path() / how.name;
  create_directories(folder / ".objects");

  Words link_words = parse_response_file(contents(executable.string() + ".rsp"));
  std::vector<Job> compiles;
  std::string link_inputs = version_of(executable);
  for (std::string& word : link_words) {
    if (auto job = compile_job(word, folder / ".objects", how)) {
      word = job->output.string();
      link_inputs += job->inputs;
      compiles.push_back(std::move(*job));
    }
  }
  if (compiles.empty() || !run_jobs(compiles, "compiling")) return std::nullopt;

  fs::path output = folder / executable.filename();
  const std::string response_file = output.string() + ".rsp";
  launch::append(link_words, how.link_flags);
  const std::string response = format_response_file(link_words);
  std::ofstream(response_file) << response;
  const Words link = {link_command.substr(0, linker_end), "-o", output.string(), "@" + response_file};
  if (!run_jobs({{output, {link, how.variables}, link_inputs + response}}, "linking")) return std::nullopt;
  return output;
}

}  // namespace profrt::command
