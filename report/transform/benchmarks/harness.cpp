#include "report/transform/benchmarks/harness.h"

#include <fmt/format.h>

#include "report/languages/cpp/benchmarks.h"
#include "report/languages/languages.h"

namespace profrt::transform {

Role role_of(const model::Profile& profile, const model::Function& function) {
  using languages::Trait;
  const auto has = [&](Trait trait) { return has_trait(profile, function, trait); };
  if (has(Trait::criterion)) {
    const bool is_batched = has(Trait::criterion_batched_loop);
    return {Harness::criterion, is_batched || has(Trait::criterion_loop), is_batched};
  }
  if (has(Trait::libtest_loop)) return {Harness::libtest, true};
  if (has(Trait::libtest)) return {Harness::libtest};
  return {has(Trait::google_benchmark) ? Harness::google : Harness::none};
}

std::string benchmark_name(Harness harness, const model::Function& entry, model::SourceText& sources) {
  if (harness == Harness::libtest) return languages::libtest_name(entry);
  if (harness == Harness::google) return languages::google_benchmark_name(entry);
  return languages::criterion_name(entry, sources);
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
