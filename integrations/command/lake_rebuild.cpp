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

/// Changes whenever `original` is made anew.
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

Job compile_job(const CompileStep& step, const fs::path& folder, const Rebuild& how) {
  const std::string object = weakly_canonical(step.object).string();
  const std::string name = step.object.filename().string();
  const fs::path output =
      folder / fmt::format("{}-{:016x}.o", name.substr(0, name.find('.')), std::hash<std::string>{}(object));
  Words words = {step.compiler, "-c", "-o", output.string(), step.source.string()};
  launch::append(words, step.flags);
  launch::append(words, how.compile_flags);
  return {output, {words, how.variables}, version_of(object) + launch::shell_line(words)};
}

}  // namespace

std::optional<fs::path> rebuild(const Recipe& recipe, const Rebuild& how) {
  // As deep as `bin`, so that paths relative to the executable still hold.
  const fs::path folder = recipe.executable.parent_path().parent_path() / how.name;
  create_directories(folder / ".objects");

  Words link_words = recipe.link_arguments;
  std::vector<Job> compiles;
  std::string link_inputs = version_of(recipe.executable) + version_of(how.runtime);
  for (std::string& word : link_words) {
    if (const auto step = recipe.modules.find(word); step != recipe.modules.end()) {
      const Job& job = compiles.emplace_back(compile_job(step->second, folder / ".objects", how));
      word = job.output.string();
      link_inputs += job.inputs;
    }
  }
  if (compiles.empty() || !run_jobs(compiles, "compiling")) return std::nullopt;

  fs::path output = folder / recipe.executable.filename();
  const std::string response_file = output.string() + ".rsp";
  launch::append(link_words, how.link_flags);
  const std::string response = format_response_file(link_words);
  std::ofstream(response_file) << response;
  const Words link = {recipe.linker, "-o", output.string(), "@" + response_file};
  if (!run_jobs({{output, {link, how.variables}, link_inputs + response}}, "linking")) return std::nullopt;
  return output;
}

}  // namespace profrt::command
