#include <fmt/format.h>

#include "symbolize/demanglers/characters.h"
#include "symbolize/demanglers/demanglers.h"
#include "symbolize/demanglers/lean_name.h"

namespace profrt::symbolize {
namespace {

bool is_wrapper_mark(const LeanComponent& part) {
  return part.text == "_boxed" || part.text == "_redArg" || part.text == "_rarg" ||
         is_numbered(part.text, "_boxed_const_");
}

bool is_specialization_number(const LeanComponent& part) {
  return is_numbered(part.text, "spec_") || is_numbered(part.text, "_spec_");
}

/// Drops `_private.Module.0`, `_@.Module._hyg.N` and the marks of wrappers.
LeanName without_noise(LeanNameView name) {
  LeanName result;
  for (auto part = name.begin(); part != name.end(); ++part) {
    if (part->text == "_private") {
      const auto end = std::find_if(part, name.end(), [](const auto& next) { return next.numeric; });
      if (name.end() - end > 1) {
        part = end;
        continue;
      }
    } else if (part->text == "_@") {
      const auto end = std::find_if(part, name.end(), [](const auto& next) { return next.text == "_hyg"; });
      if (end != name.end()) {
        for (part = end; part + 1 != name.end() && part[1].numeric;) ++part;
        continue;
      }
    }
    if (!is_wrapper_mark(*part)) result.push_back(*part);
  }
  return result;
}

/// `f._at_.g._at_.site.spec_0.spec_3._lam_1` becomes `f._lam_1 [at site #0.3]`. The numbers tell two specializations at
/// one site apart, so the functions in between are not needed.
std::string shorten(LeanNameView whole) {
  const LeanName name = without_noise(whole);
  if (name.empty()) return to_string(whole);
  const std::vector<LeanNameView> chain = specialization_chain(name);
  const LeanNameView tail = chain.back();
  const auto first_number = std::ranges::find_if(tail, is_specialization_number);
  if (tail.size() == name.size() || first_number == tail.end()) return to_string(name);

  LeanName function(chain.front().begin(), chain.front().end());
  std::string numbers;
  for (const LeanComponent& part : LeanNameView(first_number, tail.end())) {
    if (is_specialization_number(part)) {
      numbers.append(numbers.empty() ? "" : ".").append(part.text, part.text.rfind('_') + 1);
    } else {
      function.push_back(part);
    }
  }
  return fmt::format("{} [at {} #{}]", to_string(function), to_string({tail.begin(), first_number}), numbers);
}

/// In plain text `initialize_Foo` is as likely to be C.
std::optional<Demangled> demangle_initializer(std::string_view symbol, LanguageHint hint) {
  if (hint != LanguageHint::lean && symbol.starts_with("initialize_")) return std::nullopt;
  auto module = parse_lean_initializer(symbol);
  if (!module || !is_upper(module->back().text[0])) return std::nullopt;
  const std::string_view phase = symbol.starts_with("meta_")      ? "meta "
                                 : symbol.starts_with("runtime_") ? "runtime "
                                                                  : "";
  const std::string text = to_string(*module);
  return Demangled{text + " [module init]", fmt::format("{} [{}module init]", text, phase), Language::lean};
}

}  // namespace

std::optional<Demangled> demangle_lean(std::string_view symbol, LanguageHint hint) {
  if (hint == LanguageHint::not_lean) return std::nullopt;
  if (symbol == "_lean_main") return Demangled{"main", "main", Language::lean};
  const std::string mark = consume(symbol, "_init_") ? " [init]" : "";
  if (const auto name = parse_lean_symbol(symbol)) {
    return Demangled{shorten(*name) + mark, to_string(*name) + mark, Language::lean};
  }
  return mark.empty() ? demangle_initializer(symbol, hint) : std::nullopt;
}

}  // namespace profrt::symbolize
