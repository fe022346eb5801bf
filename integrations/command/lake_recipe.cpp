#include "integrations/command/lake_recipe.h"

#include <algorithm>
#include <optional>

#include "integrations/command/lake_trace.h"
#include "integrations/launch/files.h"

namespace profrt::command {
namespace {

namespace fs = std::filesystem;
using launch::contents;
using launch::Words;

/// A plain `.c.o` may be the user's own, which Lake could not make again.
bool is_module_object(std::string_view path) {
  return path.ends_with(".c.o.export") || path.ends_with(".c.o.noexport");
}

/// Finds the object in a build folder that a cached one is a copy of.
class Originals {
 public:
  explicit Originals(const std::vector<fs::path>& builds) {
    for (const fs::path& build : builds) {
      for (fs::recursive_directory_iterator entry(build); entry != end(entry); ++entry) {
        const std::string name = entry->path().filename().string();
        // Our own objects and cache are in hidden folders.
        if (name.starts_with('.')) entry.disable_recursion_pending();
        if ((name.ends_with(".o") || is_module_object(name)) && entry->is_regular_file()) {
          by_size_.emplace(entry->file_size(), entry->path());
        }
      }
    }
  }

  [[nodiscard]] std::optional<fs::path> of(const fs::path& copy) const {
    const std::string bytes = contents(copy);
    const auto [first, last] = by_size_.equal_range(bytes.size());
    const auto found = std::find_if(first, last, [&](const auto& entry) { return contents(entry.second) == bytes; });
    return found == last ? std::nullopt : std::optional(found->second);
  }

 private:
  std::multimap<std::uintmax_t, fs::path> by_size_;
};

/// By the real path of the object.
std::map<fs::path, CompileStep> compile_steps(const std::vector<Words>& commands) {
  std::map<fs::path, CompileStep> steps;
  for (const Words& words : commands) {
    if (words.size() < 5 || words[1] != "-c" || !fs::is_regular_file(words[4])) continue;
    steps[fs::weakly_canonical(words[3])] = {words[0], words[3], words[4], {words.begin() + 5, words.end()}};
  }
  return steps;
}

/// What follows `CC -o FILE`, with response files read. Nothing if one of those, or an input, is gone.
std::optional<Words> link_arguments(const Words& command) {
  Words arguments;
  for (auto word = command.begin() + 3; word != command.end(); ++word) {
    if (!word->starts_with('@')) {
      arguments.push_back(*word);
    } else if (const fs::path file = word->substr(1); is_regular_file(file)) {
      launch::append(arguments, parse_response_file(contents(file)));
    } else {
      return std::nullopt;
    }
  }
  const auto flags = std::ranges::find_if(arguments, [](const std::string& word) { return word.starts_with('-'); });
  if (!std::all_of(arguments.begin(), flags, [](const fs::path& input) { return exists(input); })) return std::nullopt;
  return arguments;
}

}  // namespace

Recipe find_recipe(const fs::path& executable, const std::vector<Words>& commands, const LakeFolders& folders) {
  Recipe recipe;
  recipe.executable = executable;
  const auto link = std::ranges::find_if(commands, [real = weakly_canonical(executable)](const Words& words) {
    return words.size() > 3 && words[1] == "-o" && fs::weakly_canonical(words[2]) == real;
  });
  const auto arguments = link == commands.end() ? std::nullopt : link_arguments(*link);
  if (!arguments) {
    recipe.unexplained = {executable};
    return recipe;
  }
  recipe.linker = link->front();
  recipe.link_arguments = *arguments;

  const auto is_cached = [&](const std::string& word) {
    const auto holds = [&](const fs::path& cache) { return word.starts_with((cache / "").string()); };
    return word.ends_with(".o") && std::ranges::any_of(folders.caches, holds);
  };
  const Originals originals(std::ranges::any_of(*arguments, is_cached) ? folders.builds : std::vector<fs::path>{});
  const auto steps = compile_steps(commands);
  for (const std::string& word : *arguments) {
    const std::optional<fs::path> object = is_cached(word) ? originals.of(word) : word;
    if (!object) recipe.unexplained.insert(executable);
    if (!object || !is_module_object(object->native())) continue;
    if (const auto step = steps.find(weakly_canonical(*object)); step != steps.end()) {
      recipe.modules[word] = step->second;
    } else {
      recipe.unexplained.insert(*object);
    }
  }
  return recipe;
}

}  // namespace profrt::command
