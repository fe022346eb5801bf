#include "symbolize/lean/interpreted.h"

#include <algorithm>

#include "symbolize/demangle.h"
#include "symbolize/demanglers/lean_name.h"
#include "symbolize/lean/ilean.h"
#include "symbolize/lean/library_roots.h"
#include "symbolize/lean/tokens.h"
#include "symbolize/mapped_file.h"

namespace profrt::symbolize {

namespace fs = std::filesystem;

InterpretedLean::InterpretedLean(std::span<const std::string> command, const Paths& folders, const Sysroot& sysroot) {
  const auto word = std::ranges::find_if(command, [](const std::string& each) { return each.ends_with(".lean"); });
  if (word == command.end()) return;
  const fs::path given = sysroot.find(*word);
  const auto folder = std::ranges::find_if(folders, [&](const fs::path& each) { return is_regular(each / given); });
  if (folder == folders.end()) return;
  const fs::path file = absolute(*folder / given).lexically_normal();
  read_source(file);
  fs::path package = file.parent_path();
  while (package.has_relative_path() && !is_regular(package / "lake-manifest.json")) package = package.parent_path();
  if (package.has_relative_path()) read_workspace(package);
}

void InterpretedLean::read_source(const fs::path& file) {
  const MappedFile source = map_file(file).value_or(MappedFile());
  const std::vector<LeanToken> tokens = tokenize_lean(source.bytes);
  // The whole prefix of names in each open namespace or section.
  std::vector<std::string> scopes{""};
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    const std::string_view word = tokens[i].text;
    const std::string next(tokens[i + 1].line == tokens[i].line ? tokens[i + 1].text : "");
    if (word == "namespace") scopes.push_back(scopes.back() + next + '.');
    if (word == "section" || word == "mutual") scopes.push_back(scopes.back());
    if (word == "end" && scopes.size() > 1) scopes.pop_back();
    if (word != "def" && word != "abbrev" && word != "instance" && word != "opaque") continue;
    constexpr std::string_view root = "_root_.";
    own_.try_emplace(next.starts_with(root) ? next.substr(root.size()) : scopes.back() + next,
                     Place{file, tokens[i].line});
  }
}

void InterpretedLean::read_workspace(const fs::path& folder) {
  for (const fs::path& root : lake_library_roots(folder)) {
    std::error_code error;
    if (root.filename() == "lib" && is_directory(root / "lean", error)) continue;
    for (fs::recursive_directory_iterator entry(root, error), end; entry != end; entry.increment(error)) {
      const auto ilean = entry->path().extension() == ".ilean" ? map_file(entry->path()) : std::nullopt;
      if (!ilean) continue;
      const fs::path source = find_lean_source(root, entry->path().lexically_relative(root).replace_extension(".lean"));
      for (const auto& [name, line] : parse_ilean(ilean->bytes).lines) {
        const auto [known, is_new] = imported_.try_emplace(name, Place{source, line});
        if (!is_new) known->second.line = 0;
      }
    }
  }
}

const std::pair<const std::string, InterpretedLean::Place>* InterpretedLean::find(std::string name) const {
  for (; !name.empty(); name.resize(name.rfind('.') == std::string::npos ? 0 : name.rfind('.'))) {
    // The source has a private name without its module.
    const std::size_t number = name.starts_with("_private.") ? name.find(".0.") : std::string::npos;
    if (const auto found = imported_.find(name); found != imported_.end() && !own_.contains(name))
      return found->second.line != 0 ? &*found : nullptr;
    if (const auto found = own_.find(number != std::string::npos ? name.substr(number + 3) : name); found != own_.end())
      return &*found;
  }
  return nullptr;
}

SourceFrame InterpretedLean::frame_of(std::string_view symbol) const {
  auto [name, full_name, language] = demangle(symbol, LanguageHint::lean);
  SourceFrame frame{.name = std::move(name), .full_name = std::move(full_name), .file = {}, .language = language};
  const LeanName parsed = parse_lean_symbol(symbol).value_or(LeanName{{std::string(symbol)}});
  for (const LeanNameView function : specialization_chain(parsed)) {
    const auto* const found = find(to_string(function));
    if (found == nullptr) continue;
    frame.file = frame.function_file = found->second.file;
    frame.line = frame.function_line = found->second.line;
    if (found->first != frame.name && !found->first.starts_with("_private.")) frame.owner = found->first;
    break;
  }
  return frame;
}

}  // namespace profrt::symbolize
