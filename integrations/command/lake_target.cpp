#include "integrations/command/lake_target.h"

#include <algorithm>

#include "integrations/command/lake_trace.h"
#include "integrations/launch/failure.h"

namespace profrt::command {
namespace {

namespace fs = std::filesystem;
using launch::Failure;
using launch::Variables;
using launch::Words;

/// Lake shows the commands of the steps that are up to date too. `query` logs to stderr, and `build` to either.
launch::Captured verbosely(const char* verb, const std::string& target, const Variables& variables = {}) {
  return launch::capture_quietly({{"lake", "--verbose", "--no-ansi", verb, target}, variables});
}

/// Lake has no `query` before 4.17. There the executable is the last thing linked, since all else goes into it.
std::string last_linked(const std::vector<Words>& commands) {
  const auto link = std::find_if(commands.rbegin(), commands.rend(),
                                 [](const Words& words) { return words.size() > 2 && words[1] == "-o"; });
  return link == commands.rend() ? "" : (*link)[2];
}

/// The cache holds a copy of all that the build used, and only the recipe's C and objects are needed again.
void trim(const fs::path& cache, const Recipe& recipe) {
  std::set<fs::path> needed(recipe.link_arguments.begin(), recipe.link_arguments.end());
  for (const auto& [argument, step] : recipe.modules) needed.insert(step.source);
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(cache, absent)) {
    if (!entry.is_directory() && !needed.contains(entry.path())) fs::remove(entry.path());
  }
}

}  // namespace

Variables lake_environment() {
  const launch::Captured listing = launch::capture({{"lake", "env", "env", "-0"}});
  if (!listing.status.succeeded())
    throw Failure("`lake env` failed; its message is above.", listing.status.propagate());
  Variables variables;
  for (const std::string& entry : launch::split(listing.output, std::string_view("\0", 1))) {
    const std::size_t equals = entry.find('=');
    if (equals != std::string::npos) variables[entry.substr(0, equals)] = entry.substr(equals + 1);
  }
  return variables;
}

// Lake reads a bare name as a package or a library first; the facet asks for the executable.
LakeTarget::LakeTarget(const std::string& name)
    : target_(name.ends_with(":exe") ? name : name + ":exe"), environment_(lake_environment()) {
  const launch::ExitStatus built = launch::run({{"sh", "-c", R"(exec lake build "$1" >&2)", "sh", target_}});
  if (!built.succeeded()) {
    throw Failure(fmt::format("Lake could not build {}; its message is above.", name), built.propagate());
  }

  std::string path;
  if (const launch::Captured answer = verbosely("query", target_); answer.status.succeeded()) {
    commands_ = logged_commands(answer.errors);
    if (const Words lines = launch::split(answer.output, "\n"); !lines.empty()) path = lines.back();
  } else {
    // Returns unless Lake was interrupted.
    static_cast<void>(answer.status.propagate());
    commands_ = commands_with({});
    path = last_linked(commands_);
  }
  if (!fs::is_regular_file(path)) {
    throw Failure(fmt::format("Lake built no executable for {}. Name a lean_exe of the lakefile.", name));
  }
  executable_ = fs::absolute(path).lexically_normal();
}

std::vector<Words> LakeTarget::commands_with(const Variables& variables) const {
  const launch::Captured build = verbosely("build", target_, variables);
  const std::string log = build.output + build.errors;
  if (build.status.succeeded()) return logged_commands(log);
  const int exit_code = build.status.propagate();
  std::fputs(log.c_str(), stderr);
  throw Failure("Lake failed to repeat its build; its message is above. `--preset minimal` needs no repeat.",
                exit_code);
}

LakeFolders LakeTarget::folders(const fs::path& spare_cache) const {
  const auto value_of = [&](const char* name) { return environment_.contains(name) ? environment_.at(name) : ""; };
  LakeFolders folders{{}, {spare_cache}};
  if (const std::string cache = value_of("LAKE_CACHE_DIR"); !cache.empty()) folders.caches.emplace_back(cache);
  // Each package's folder of binaries is on this PATH.
  for (const fs::path binaries : launch::split(value_of("PATH"), ":")) {
    std::error_code error;
    if (is_directory(binaries.parent_path() / "ir", error)) folders.builds.push_back(binaries.parent_path());
  }
  return folders;
}

std::optional<Recipe> LakeTarget::recipe() const {
  const fs::path spare_cache = executable_.parent_path().parent_path() / "profrt/.cache";
  const LakeFolders places = folders(spare_cache);
  Recipe recipe = find_recipe(executable_, commands_, places);
  if (recipe.unexplained.empty()) return recipe;

  launch::note("having Lake repeat the steps that it has no commands for, such as those from its cache");
  // With all that was cached in the build folders, no module is elaborated again once the cache is out of sight.
  static_cast<void>(commands_with({{"LAKE_ARTIFACT_CACHE", ""}, {"LAKE_RESTORE_ARTIFACTS", "true"}}));
  // An empty cache, because a lakefile can overrule the variable that turns it off. The link comes first, and only its
  // command says which objects matter.
  for (std::set<fs::path> redone;;) {
    remove_all(spare_cache);
    recipe = find_recipe(executable_, commands_with({{"LAKE_CACHE_DIR", spare_cache.string()}}), places);
    if (std::ranges::includes(redone, recipe.unexplained)) break;
    for (const fs::path& output : recipe.unexplained) {
      fs::remove(output);
      redone.insert(output);
    }
  }
  trim(spare_cache, recipe);
  return recipe.unexplained.empty() ? std::optional(recipe) : std::nullopt;
}

}  // namespace profrt::command
