#include "tests/unit/report/sketch.h"

#include <fmt/format.h>

#include <sstream>

#include "report/model/builder.h"
#include "report/model/failure.h"
#include "report/write/writers.h"

namespace profrt::test {
namespace {

using model::Id;

Id frame_for(model::Builder& builder, std::string name) {
  if (name.starts_with('[')) return builder.marker(name);
  const bool inlined = name.starts_with('*');
  if (inlined) name.erase(0, 1);
  model::Function function{.name = name, .nameless = has(name, "+0x")};
  std::string module = function.nameless ? name.substr(0, name.find("+0x")) : "app";
  if (const std::size_t in = name.find(" in "); in != std::string::npos) {
    function.name = name.substr(0, in);
    module = name.substr(in + 4);
  }
  function.full_name = function.nameless ? function.name : function.name + "(int)";
  function.module = builder.module(module);
  function.category = module == "app" ? model::FrameCategory::user : model::FrameCategory::library;
  return builder.frame({.function = builder.function(function), .inlined = inlined});
}

}  // namespace

model::Profile sketch(const std::vector<Line>& lines) {
  model::Profile profile;
  profile.processes.push_back({.pid = 100, .name = "app", .command = "./app --fast", .duration_ns = 1'000'000'000});
  profile.duration_ns = 1'000'000'000;
  profile.slice_ns = 1'000'000;
  model::Builder builder(profile);
  for (const Line& line : lines) {
    model::Sample sample{.stack = model::none,
                         .thread = line.thread,
                         .waiting = line.waiting,
                         .weight = line.microseconds * 1000,
                         .count = line.microseconds};
    std::istringstream frames(line.stack);
    for (std::string name; std::getline(frames, name, ';');)
      sample.stack = builder.stack(sample.stack, frame_for(builder, name));
    std::istringstream regions(line.region);
    for (std::string name; std::getline(regions, name, ';');) sample.region = builder.region(sample.region, name);
    std::vector<model::Label> labels;
    std::istringstream pairs(line.labels);
    for (std::string pair; std::getline(pairs, pair, ';');)
      labels.push_back(
          {static_cast<Id>(labels.size() - 1), pair.substr(0, pair.find('=')), pair.substr(pair.find('=') + 1)});
    sample.labels = builder.labels(labels, static_cast<Id>(labels.size() - 1));
    for (Id id = profile.threads.size(); id <= line.thread; ++id) {
      profile.threads.push_back({0, 100 + id, id == 0 ? "main" : fmt::format("worker-{}", id)});
    }
    profile.samples.push_back(sample);
    profile.stats().total += sample.weight;
    profile.stats().samples += sample.count;
  }
  return profile;
}

void add_heap_sample(model::Profile& profile, std::size_t like, const model::HeapValues& values) {
  using enum model::Metric;
  if (profile.heap_values.empty())
    profile.sample_types.insert(profile.sample_types.end(), {{alloc_bytes}, {alloc_count}, {live_bytes}, {peak_bytes}});
  model::Sample sample = profile.samples.at(like);
  sample.heap = static_cast<Id>(profile.heap_values.size());
  sample.weight = values.alloc_bytes;
  profile.samples.push_back(sample);
  profile.heap_values.push_back(values);
}

std::string folded(const model::Profile& profile) {
  std::ostringstream out;
  writing::write_folded(profile, out);
  return out.str();
}

std::string failure_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const model::Failure& failure) {
    return failure.what();
  }
  return {};
}

}  // namespace profrt::test
