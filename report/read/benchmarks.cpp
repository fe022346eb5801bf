#include "report/read/benchmarks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "report/languages/languages.h"
#include "report/model/failure.h"
#include "report/read/harness_results.h"
#include "report/text/printable.h"

namespace profrt::reading {

using Kind = model::HarnessResult::Kind;

TimingLoader::TimingLoader(Store& store, const std::optional<std::filesystem::path>& libtest_output) : store_(store) {
  if (!libtest_output) return;
  std::ifstream in(*libtest_output, std::ios::binary);
  if (!in) {
    throw model::Failure(
        fmt::format("cannot open {}: {}.\n  Give --bench-output a file with what the benchmarks printed.",
                    libtest_output->string(), std::strerror(errno)));
  }
  libtest_timings_ = read_libtest_timings(in);
  if (!libtest_timings_.empty()) return;
  throw model::Failure(
      fmt::format("{} has no line such as `test NAME ... bench: 12 ns/iter`.\n"
                  "  Give --bench-output what libtest printed, as UTF-8 text.",
                  libtest_output->string()));
}

void TimingLoader::find_criterion_results(const Process& process, const model::Profile& tables) {
  for (; functions_seen_ < tables.functions.size(); ++functions_seen_) {
    const model::Function& function = tables.functions[functions_seen_];
    if (function.module != model::none && has_trait(tables, function, languages::Trait::criterion))
      criterion_programs_.insert(tables.modules[function.module].path);
  }
  Store::Entry& entry = store_.of(process);
  for (const std::string& program : criterion_programs_) {
    if (process.command.empty() || text::base_name(process.command.front()) != text::base_name(program)) continue;
    for (const std::filesystem::path& folder : criterion_folders(program)) {
      for (const Timing& timing : read_criterion_timings(folder, process)) {
        if (std::ranges::count(entry.run.timings, timing) > 0) continue;
        entry.run.timings.push_back(timing);
        entry.is_changed = true;
      }
    }
  }
}

void TimingLoader::add(const Process& process, std::uint64_t start_ns, const model::Profile& tables,
                       model::Profile& part) {
  Store::Entry& entry = store_.of(process);
  std::vector<Timing>& timings = entry.run.timings;
  const bool is_first_of_run = runs_.insert(process.run_id).second;
  if (is_first_of_run && !libtest_timings_.empty()) {
    if (runs_.size() > 1) {
      throw model::Failure(
          "--bench-output describes one run, and these profiles are of several.\n"
          "  Name the profiles of that run, or none for the newest.");
    }
    std::erase_if(timings, [](const Timing& timing) { return timing.pid == 0; });
    timings.insert(timings.end(), libtest_timings_.begin(), libtest_timings_.end());
    entry.is_changed = true;
  }
  find_criterion_results(process, tables);

  for (const Timing& timing : timings) {
    const std::string name = text::printable(timing.name);
    if (timing.pid == 0 && is_first_of_run) {
      part.harness_results.push_back({Kind::libtest, name, 0, 0, timing.iteration_ns});
    } else if (timing.pid == process.key.pid && timing.end_unix_ns >= process.started_unix_ns) {
      const std::uint64_t end_ns = start_ns + timing.end_unix_ns - process.started_unix_ns;
      part.harness_results.push_back({Kind::criterion, name, 0, end_ns, timing.iteration_ns});
    }
  }
}

}  // namespace profrt::reading
