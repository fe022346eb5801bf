#include "report/languages/rust/benchmarks.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace profrt::languages {
namespace {

/// criterion's ids are in no frame, but the closure of `bench_function("id", |b| ...)` starts just after its id.
std::string criterion_id(model::Id file, std::uint32_t closure_line, model::SourceText& sources) {
  static const RE2 call(R"re(\bbench_(?:function|with_input)\(\s*"([^"\\]+)"\s*,[^|;]*\|[^|;]*\|)re");
  constexpr std::uint32_t lines_before = 3;
  std::string text;
  for (std::uint32_t back = 0; back <= lines_before && back < closure_line; ++back) {
    const std::string_view line = sources.line(file, closure_line - back).value_or("");
    if (back > 0 && line.find_first_of("|;") != std::string_view::npos) break;
    text = fmt::format("{} {}", line, text);
    if (std::string id; RE2::PartialMatch(text, call, &id)) return id;
  }
  return {};
}

}  // namespace

std::string libtest_name(const model::Function& entry) {
  static const RE2 closure(R"(::\{+closure[^:]*$)");
  std::string name = entry.name;
  RE2::Replace(&name, closure, "");
  return name;
}

std::string criterion_name(const model::Function& entry, model::SourceText& sources) {
  if (entry.file == model::none || entry.line == 0) return entry.name;
  const std::string id = criterion_id(entry.file, entry.line, sources);
  return id.empty() ? fmt::format("{}:{}", entry.name, entry.line) : id;
}

bool is_libtests_name(std::string_view printed, std::string_view function) {
  const std::size_t crate_end = function.find("::");
  if (crate_end != std::string_view::npos) return function.substr(crate_end + 2) == printed;
  return printed == function || printed.ends_with(fmt::format("::{}", function));
}

Timed is_timed(const model::Frame& frame, model::SourceText& sources) {
  if (frame.file == model::none) return Timed::unknown;
  if (frame.line == 0) return Timed::no;
  for (std::uint32_t number = frame.line; number > 0; --number) {
    const std::optional<std::string_view> line = sources.line(frame.file, number);
    if (!line) break;
    const auto has = [&](std::string_view part) { return line->find(part) != std::string_view::npos; };
    if (has("measurement.start()")) return number < frame.line ? Timed::yes : Timed::no;
    if (has("measurement.end(") || has("fn iter")) return Timed::no;
  }
  return Timed::unknown;
}

}  // namespace profrt::languages
