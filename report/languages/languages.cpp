#include "report/languages/languages.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <stdexcept>

#include "report/model/rewriter.h"
#include "report/text/printable.h"

namespace profrt::languages {
namespace {

constexpr std::array all_languages{&cpp, &rust, &lean};

/// All rules for one trait and subject, as one expression. It is compiled on first use, since a report needs only some.
class Matcher {
 public:
  /// `only` is null for the rules of every language. A matcher is always asked with the same.
  bool matches(Trait trait, Subject subject, const Language* only, std::string_view text) {
    std::call_once(is_compiled_, [&] { compile(trait, subject, only); });
    return regex_ && RE2::PartialMatch({text.data(), text.size()}, *regex_);
  }

 private:
  void compile(Trait trait, Subject subject, const Language* only) {
    std::string any;
    for (const Language* language : all_languages) {
      if (only != nullptr && only != language) continue;
      for (const Rule& rule : language->rules) {
        if (rule.trait == trait && rule.subject == subject) any.append(any.empty() ? "" : "|").append(rule.pattern);
      }
    }
    if (any.empty()) return;
    regex_ = std::make_unique<const RE2>(any);
    if (!regex_->ok()) throw std::logic_error("a language's rule is no regular expression: " + regex_->error());
  }

  std::once_flag is_compiled_;
  std::unique_ptr<const RE2> regex_;
};

bool matches(Trait trait, Subject subject, std::string_view text, const Language* only = nullptr) {
  using OfTrait = std::array<Matcher, static_cast<std::size_t>(Subject::count)>;
  using OfLanguage = std::array<OfTrait, static_cast<std::size_t>(Trait::count)>;
  // The last are those of all languages.
  static std::array<OfLanguage, all_languages.size() + 1> matchers;
  OfLanguage& of_language = matchers.at(std::ranges::find(all_languages, only) - all_languages.begin());
  return of_language.at(static_cast<std::size_t>(trait))
      .at(static_cast<std::size_t>(subject))
      .matches(trait, subject, only, text);
}

}  // namespace

const Language& language_of(symbolize::Language id) {
  const auto* const found = std::ranges::find(all_languages, id, &Language::id);
  return found != all_languages.end() ? **found : cpp;
}

model::FrameCategory category_of(const symbolize::SourceFrame& frame, const symbolize::ModuleIdentity& module) {
  // Even if the file is one of a library's.
  if (module.path == model::lean_file_module) return model::FrameCategory::user;
  // A symbol table can give the name of a function's file, but not its folder.
  const bool has_source = !frame.file.empty() || frame.function_line != 0;
  const auto has = [&](Trait trait) {
    return matches(trait, Subject::module_name, text::base_name(module.path)) ||
           matches(trait, Subject::name, frame.name) ||
           (!module.is_main_program && matches(trait, Subject::library_path, module.path)) ||
           (has_source ? matches(trait, Subject::source_path, frame.home_file())
                       : matches(trait, Subject::name_without_source, frame.name, &language_of(frame.language)));
  };
  if (has(Trait::runtime)) return model::FrameCategory::runtime;
  return frame.is_prebuilt || has(Trait::library) ? model::FrameCategory::library : model::FrameCategory::user;
}

bool has_trait(const model::Profile& profile, const model::Function& function, Trait trait) {
  const std::string_view module =
      function.module == model::none ? std::string_view() : profile.modules[function.module].name;
  if (matches(trait, Subject::module_name, module)) return true;
  if (function.nameless) return matches(trait, Subject::module_of_nameless, module);
  return matches(trait, Subject::name, function.name) || matches(trait, Subject::full_name, function.full_name);
}

std::vector<bool> functions_with(const model::Profile& profile, Trait trait) {
  return for_functions(profile, [&](const model::Function& function) { return has_trait(profile, function, trait); });
}

}  // namespace profrt::languages
