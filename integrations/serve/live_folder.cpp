#include "integrations/serve/live_folder.h"

#include <algorithm>
#include <sstream>

#include "integrations/launch/failure.h"
#include "report/model/describe.h"
#include "report/model/failure.h"
#include "report/pipeline/pipeline.h"
#include "report/read/recording/reader.h"
#include "report/read/ring.h"

namespace profrt::serve {
namespace {

using model::Metric;
using model::Moment;
using reading::Process;

/// Past this, as with a label for each request, the totals start again from 0, like those of a restarted program.
constexpr std::size_t most_rows = 200'000;
constexpr std::uint64_t longest_summing_pause_ns = 60'000'000'000;
constexpr std::size_t most_warnings = 1000;

bool has_metric(const Process& process, Metric metric) { return std::ranges::count(process.metrics(), metric) > 0; }

/// Takes out the chunks that will not change any more, and that the live heap does not need.
std::vector<Process> take_finished(std::vector<Process>& recorded) {
  // A thread may write to a chunk for a moment after the next has begun.
  const std::uint64_t settled_ns = reading::now_unix_ns() - 1'000'000'000;
  std::vector<Process> finished;
  std::vector<Process> rest;
  for (const std::vector<std::size_t>& chunks : group_chunks(recorded)) {
    const Process& last = recorded[chunks.back()];
    bool is_finished = last.exited && last.started_unix_ns + last.duration_ns < settled_ns;
    // One that seems dead may only be idle, where /proc cannot tell.
    is_finished |=
        last.runs_until_unix_ns == 0 && last.started_unix_ns + last.duration_ns + last.keep_ns / 2 < settled_ns;
    for (std::size_t place = chunks.size(); place-- > 0;) {
      const Process& chunk = recorded[chunks[place]];
      (is_finished ? finished : rest).push_back(chunk);
      is_finished |= chunk.has_live_heap && chunk.started_unix_ns < settled_ns;
    }
  }
  recorded = std::move(rest);
  return finished;
}

}  // namespace

std::optional<model::Profile> LiveFolder::read(const reading::Inputs& inputs, Metric metric,
                                               const model::Period& period) {
  if (std::ranges::none_of(inputs.recorded, [&](const Process& each) { return has_metric(each, metric); }))
    return std::nullopt;
  try {
    const pipeline::Request request{
        .symbols = symbols_, .period = period, .metric = metric, .format = &pipeline::format_named("pprof")};
    model::Profile profile = std::move(prepare(request, inputs).front());
    for (const model::Warning& warning : profile.warnings) {
      const bool is_news = warning.kind != model::Warning::Kind::metric_is_empty && warnings_.size() < most_warnings;
      if (is_news && warnings_.insert(to_text(warning)).second) launch::note("warning: " + to_text(warning));
    }
    return profile;
  } catch (const model::NoSample&) {
    return std::nullopt;
  }
}

void LiveFolder::require(Metric metric) {
  // An idle program has no file for the last moments.
  for (const auto from :
       {std::optional<Moment>({Moment::Kind::before_end, 120'000'000'000}), std::optional<Moment>()}) {
    const reading::Inputs inputs = reading::find_inputs({&folder_, 1}, {{from}, true});
    if (std::ranges::any_of(inputs.recorded, [&](const Process& each) { return has_metric(each, metric); })) return;
    if (!inputs.recorded.empty()) break;
  }
  throw NoSuchMode(fmt::format("The program records no {0} profile. Start it with {0} among the modes in PROFRT.",
                               mode_name(metric)));
}

void LiveFolder::add_time(ProfileSum& sum, model::TimeRange range) {
  const model::Period period{Moment{Moment::Kind::date, range.from_ns}, Moment{Moment::Kind::date, range.to_ns}};
  if (auto profile = read(reading::find_inputs({&folder_, 1}, {period, true}), sum.profile().metric(), period))
    sum.add(std::move(*profile));
}

reading::Inputs LiveFolder::sum_finished() {
  next_summing_unix_ns_ = reading::now_unix_ns() + longest_summing_pause_ns;
  if (!past_ || past_->profile().samples.size() > most_rows) past_ = std::make_unique<ProfileSum>(Metric::alloc_bytes);
  std::erase_if(summed_, [](const std::filesystem::path& file) { return !exists(file); });
  reading::Inputs current = reading::find_inputs({&folder_, 1}, {.is_live = true, .left_out = &summed_});
  const reading::Inputs finished{.recorded = take_finished(current.recorded), .extent = current.extent};
  if (auto profile = read(finished, Metric::alloc_bytes))
    past_->add(std::move(*profile), ProfileSum::Part::allocations);
  for (const Process& chunk : finished.recorded) summed_.insert(chunk.file);
  for (const Process& chunk : current.recorded) {
    if (chunk.keep_ns != 0)
      next_summing_unix_ns_ = std::min(next_summing_unix_ns_, reading::now_unix_ns() + chunk.keep_ns / 8);
  }
  return current;
}

void LiveFolder::keep_up() {
  if (reading::now_unix_ns() >= next_summing_unix_ns_) sum_finished();
}

void LiveFolder::add_heap(ProfileSum& sum) {
  const reading::Inputs current = sum_finished();
  sum.add(past_->profile());
  if (auto profile = read(current, Metric::alloc_bytes)) sum.add(std::move(*profile));
}

std::string LiveFolder::page(std::uint64_t last_ns, const writing::PageOptions& options) {
  const pipeline::Request request{.symbols = symbols_,
                                  .period = {Moment{Moment::Kind::before_end, last_ns}},
                                  .format = &pipeline::format_named("html"),
                                  .page = options};
  std::ostringstream out;
  request.format->write(prepare(request, reading::find_inputs({&folder_, 1}, {request.period, true})), request, out);
  return std::move(out).str();
}

}  // namespace profrt::serve
