#include "report/read/names/declarations.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "report/languages/languages.h"

namespace profrt::reading {

bool has_moved(const symbolize::SourceFrame& frame, std::span<const std::string> lines) {
  const languages::Language& language = languages::language_of(frame.language);
  const bool has_table = language.id == frame.language || frame.language == symbolize::Language::c_or_unknown;
  if (!has_table || language.definition.empty()) return false;
  // Not closures, operators, or a trait's methods, which may be derived.
  static const RE2 plain(R"((?:\w+(?:<[^<>]*>)?::)*(\w+)(?:<[^<>]*>)?)");
  std::string name;
  if (lines.empty() || !RE2::FullMatch(frame.name, plain, &name)) return false;
  if (frame.function_line > lines.size()) return true;

  // A macro can make a function of any name.
  static const RE2 macro(R"(\b[A-Z][A-Z\d_]{2,}\b|\w!|\$|#\[)");
  const std::string& declared = lines[frame.function_line - 1];
  if (RE2::PartialMatch(declared, macro)) return false;
  // Compilers differ on which line of a long declaration they give.
  const std::size_t first = std::max(frame.function_line, 2U) - 2;
  const auto has_name = [&](const std::string& line) { return line.find(name) != std::string::npos; };
  const bool is_unfinished = !declared.empty() && declared.find_first_of(";{}#/") == std::string::npos;
  if (has_name(declared) ||
      (is_unfinished &&
       std::ranges::any_of(lines.subspan(first, std::min<std::size_t>(4, lines.size() - first)), has_name)))
    return false;
  const RE2 definition(fmt::format(fmt::runtime(language.definition), name));
  return std::ranges::any_of(lines, [&](const std::string& line) { return RE2::PartialMatch(line, definition); });
}

}  // namespace profrt::reading
