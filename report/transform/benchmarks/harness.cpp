#include "report/transform/benchmarks/harness.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace profrt::transform {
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

Role role_of(const model::Profile& profile, const model::Function& function) {
  // With line tables alone, an inlined function has no path.
  static const RE2 libtest_loop(R"(^(test::bench::)?ns_iter_inner(::)?(<.*>)?$)");
  static const RE2 criterion_loop(
      R"(^<?criterion::(?:bencher::)?Bencher(?:(?:::)?<.*>)?>?::iter(_custom|_batched|_batched_ref)?(?:::)?(?:<.*>)?$)");
  static const RE2 libtest(R"(^<?test::(bench::|types::Runnable))");
  static const RE2 criterion(R"(^<?criterion::)");
  static const RE2 google(R"(^benchmark::(internal::|Fixture::Run))");

  const std::string& name = function.name;
  if (std::string kind; RE2::FullMatch(name, criterion_loop, &kind)) {
    return {Harness::criterion, true, kind.starts_with("_batched")};
  }
  if (RE2::PartialMatch(name, criterion)) return {Harness::criterion};
  if (RE2::FullMatch(name, libtest_loop)) return {Harness::libtest, true};
  if (RE2::PartialMatch(name, libtest)) return {Harness::libtest};
  const bool in_library =
      function.module != model::none && profile.modules[function.module].name.starts_with("libbenchmark.");
  return {in_library || RE2::PartialMatch(name, google) ? Harness::google : Harness::none};
}

std::string benchmark_name(Harness harness, const model::Function& entry, model::SourceText& sources) {
  std::string name = entry.name;
  if (harness == Harness::libtest) {
    static const RE2 closure(R"(::\{+closure[^:]*$)");
    RE2::Replace(&name, closure, "");
  } else if (harness == Harness::google) {
    // The whole name keeps template arguments, which tell benchmarks apart.
    static const RE2 function(
        R"((?:void )?(?:\(anonymous namespace\)::)?([^()]*?)(?:_Benchmark::BenchmarkCase)?\(benchmark::State&.*)");
    if (std::string whole; RE2::FullMatch(entry.full_name, function, &whole)) name = whole;
  } else if (entry.file != model::none && entry.line != 0) {
    const std::string id = criterion_id(entry.file, entry.line, sources);
    name = id.empty() ? fmt::format("{}:{}", name, entry.line) : id;
  }
  return name;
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

std::string why_no_iteration(Harness harness) {
  switch (harness) {
    case Harness::libtest:
      return fmt::format("libtest's measured loop is inlined, and only debug information shows it.\n  {}",
                         rust_debug_advice);
    case Harness::criterion:
      return fmt::format("criterion ran, but no sample can be placed in a measured loop.\n  {}", rust_debug_advice);
    case Harness::google:
      return "Google Benchmark leaves no frame around its measured loop.\n"
             "  Add `#include <profrt/google_benchmark.h>` to the benchmark, or compile it with "
             "`-include profrt/google_benchmark.h`.";
    default:
      return fmt::format(
          "no sample is in libtest's #[bench], criterion, Google Benchmark or a region named bench:NAME.\n"
          "  For Rust: {}\n  For another harness, put such a region around the measured code.",
          rust_debug_advice);
  }
}

std::string_view how_to_count(Harness harness) {
  switch (harness) {
    case Harness::libtest:
      return "Record CPU or wall-clock time with `cargo profrt bench`, or give --bench-output what each run printed.";
    case Harness::criterion:
      return "Record CPU or wall-clock time with `cargo profrt bench`, without --profile-time, which measures nothing.";
    default:
      return "Build and record both sides with this release of profrt, and give no time range.";
  }
}

}  // namespace profrt::transform
