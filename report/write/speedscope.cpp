// https://www.speedscope.app/file-format-schema.json

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "report/model/describe.h"
#include "report/write/subset.h"
#include "report/write/writers.h"

namespace profrt::writing {
namespace {

using model::Id;
using nlohmann::json;

std::string track_name(const model::Profile& profile, const Track& track) {
  if (track.thread == nullptr) return "base";
  return fmt::format("{} (pid {}, tid {})", thread_name(profile, *track.thread),
                     profile.processes[track.thread->process].pid, track.thread->tid);
}

/// Every sample spells out its stack, so this is streamed: it can be far larger than the profile.
void write_track(const model::Profile& profile, const Track& track, Renumbering& functions, std::ostream& out) {
  const model::Unit unit = model::unit_of(profile.metric());
  out << fmt::format(R"({{"type":"sampled","name":{},"unit":"{}","startValue":0,"endValue":{},"samples":[)",
                     json(track_name(profile, track)).dump(),
                     unit == model::Unit::count ? "none" : model::name_of(unit), track.weight);
  std::vector<std::uint64_t> weights;
  std::vector<Id> path;
  Id previous = model::none;
  for (const model::Sample* sample : track.samples) {
    if (sample->stack == previous) {
      weights.back() += sample->weight;
      continue;
    }
    path.clear();
    for (Id stack = sample->stack; stack != model::none; stack = profile.stacks[stack].parent) {
      path.push_back(functions.add(profile.function_id(stack)));
    }
    out << fmt::format("{}[{}]", weights.empty() ? "" : ",", fmt::join(path.rbegin(), path.rend(), ","));
    weights.push_back(sample->weight);
    previous = sample->stack;
  }
  out << fmt::format(R"(],"weights":[{}]}})", fmt::join(weights, ","));
}

}  // namespace

void write_speedscope(const model::Profile& profile, std::ostream& out) {
  out << R"({"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"profrt","name":)"
      << json(model::title(profile)) << R"(,"activeProfileIndex":0,"profiles":[)";
  Renumbering functions;
  const char* separator = "";
  for (const Track& track : tracks_of(profile)) {
    out << std::exchange(separator, ",");
    write_track(profile, track, functions, out);
  }
  const json frames = functions.column(profile.functions, [&](const model::Function& function) {
    json frame = {{"name", function.name}};
    if (function.file != model::none) frame["file"] = profile.files[function.file].path;
    if (function.line > 0) frame["line"] = function.line;
    return frame;
  });
  out << R"(],"shared":{"frames":)" << frames << "}}\n";
}

}  // namespace profrt::writing
