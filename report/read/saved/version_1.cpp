// Version 1 is positional: numbers are varints, and strings and tables follow their length. It has one mode, a sample
// for each metric, and warnings as prose. Later files of that version have a section more at their end.

#include <re2/re2.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <protozero/varint.hpp>
#include <tuple>
#include <utility>

#include "report/read/saved/versions.h"
#include "report/text/printable.h"

namespace profrt::reading {
namespace {

using model::Id;
using model::Metric;

struct SampleOfMetric {
  model::Sample sample;
  Metric metric = Metric::cpu_time;
};

class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : at_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  template <typename... Fields>
  void operator()(Fields&... fields) {
    (get(fields), ...);
  }

  [[nodiscard]] bool has_more() const { return at_ != end_; }

  std::size_t length() {
    const std::uint64_t value = number(model::none - 1);
    require(value <= static_cast<std::uint64_t>(end_ - at_));
    return value;
  }

 private:
  std::uint64_t number(std::uint64_t largest) {
    const std::uint64_t value = protozero::decode_varint(&at_, end_);
    require(value <= largest);
    return value;
  }

  void get(model::SourceFile& r) { (*this)(r.path); }
  void get(model::HarnessResult& r) { (*this)(r.kind, r.name, r.process, r.end_ns); }
  void get(model::IterationCount& r) { (*this)(r.process, r.benchmark, r.iterations, r.advice); }
  void get(model::Module& r) { (*this)(r.name, r.path); }
  void get(model::Function& r) { (*this)(r.name, r.full_name, r.file, r.line, r.module, r.category, r.nameless); }
  void get(model::Frame& r) { (*this)(r.function, r.file, r.line, r.inlined); }
  void get(model::Stack& r) { (*this)(r.parent, r.frame); }
  void get(model::Process& r) { (*this)(r.pid, r.name, r.command, r.start_ns, r.duration_ns); }
  void get(model::Thread& r) { (*this)(r.process, r.tid, r.name); }
  void get(model::Region& r) { (*this)(r.parent, r.name); }
  void get(model::HeapPoint& r) { (*this)(r.time_ns, r.live_bytes); }

  void get(SampleOfMetric& r) {
    model::Sample& s = r.sample;
    (*this)(s.stack, s.thread, s.region, r.metric, s.waiting, s.time_ns, s.weight, s.count);
  }

  void get(model::ProfileStats& r) {
    (*this)(r.clock, r.requested_hz, r.heap_sample_bytes, r.samples, r.dropped_samples, r.cpu_ns, r.paused_ns,
            r.overhead_ns, r.total, r.incomplete, r.unsampled, r.waiting, r.waiting_samples);
  }

  void get(Metric& metric) { metric = Metric(number(std::uint8_t(Metric::peak_bytes))); }

  void get(double& value) {
    value = std::bit_cast<double>(number(UINT64_MAX));
    require(std::isfinite(value) && value >= 0);
  }

  template <typename Key, typename Value>
  void get(std::map<Key, Value>& table) {
    for (std::size_t left = length(); left > 0; --left) {
      Key key{};
      get(key);
      get(table[key]);
    }
  }

  void get(std::string& text) {
    const std::size_t size = length();
    text = text::printable({at_, size});
    at_ += size;
  }

  template <typename Entry>
  void get(std::vector<Entry>& table) {
    for (std::size_t left = length(); left > 0; --left) get(table.emplace_back());
  }

  template <typename Value>
  void get(Value& value) {
    if constexpr (std::is_enum_v<Value>) {
      value = static_cast<Value>(number(UINT8_MAX));
    } else {
      value = static_cast<Value>(number(std::numeric_limits<Value>::max()));
    }
  }

  const char* at_;
  const char* end_;
};

model::Filter typed_filter(const std::string& words) {
  using enum model::Filter::Kind;
  constexpr std::string_view option = "--process ";
  if (words == "--bench") return {bench};
  return words.starts_with(option) ? model::Filter{process, words.substr(option.size())} : model::Filter{other, words};
}

/// The kind can decide whether a warning is shown, or shared. Version 1 has only its words to know it by.
model::Warning typed(const std::string& words) {
  if (words.starts_with("--process '")) return {model::Warning::Kind::no_process_matches, {words}};
  static const RE2 stripped(R"((.+) (?:is|are) stripped, so some functions are shown as MODULE\+0xSTART\..*)");
  static const RE2 next_name("(.+?)(?:, |$)");
  std::string list;
  if (!RE2::FullMatch(words, stripped, &list)) return {model::Warning::Kind::quoted, {words}};
  model::Warning warning{model::Warning::Kind::stripped_modules};
  re2::StringPiece rest(list);
  for (std::string name; RE2::Consume(&rest, next_name, &name);) warning.arguments.push_back(name);
  return warning;
}

/// Joins the heap samples that are alike but for their metric.
void read_samples(Decoder& decode, model::Profile& profile) {
  std::map<std::tuple<Id, Id, Id, std::uint64_t>, std::size_t> sites;
  for (std::size_t left = decode.length(); left > 0; --left) {
    SampleOfMetric next;
    decode(next);
    const auto& [sample, metric] = next;
    if (!is_heap(metric)) {
      profile.samples.push_back(sample);
      continue;
    }
    const auto [place, is_new] =
        sites.try_emplace({sample.stack, sample.thread, sample.region, sample.time_ns}, profile.samples.size());
    if (is_new) {
      profile.samples.push_back(sample);
      profile.samples.back().heap = static_cast<Id>(profile.heap_values.size());
      profile.heap_values.emplace_back();
    }
    model::Sample& site = profile.samples[place->second];
    model::HeapValues& values = profile.heap_values[site.heap];
    values[metric] += sample.weight;
    site.weight = values.alloc_bytes;
    site.count = std::max(site.count, sample.count);
  }
}

}  // namespace

model::Profile decode_version_1(std::string_view bytes) {
  model::Profile profile;
  model::SampleType& type = profile.sample_types.front();
  std::vector<std::string> filters;
  std::vector<std::string> warnings;
  Decoder decode(bytes);
  decode(type.metric, profile.started_unix_ns, profile.duration_ns, profile.slice_ns, type.stats, filters, warnings,
         profile.files, profile.modules, profile.functions, profile.frames, profile.stacks, profile.processes,
         profile.threads, profile.regions);
  read_samples(decode, profile);
  decode(profile.heap_over_time);
  if (decode.has_more()) {
    decode(profile.language, profile.harness_results, profile.iteration_counts);
    for (model::SourceFile& file : profile.files) decode(file.modified_ns, file.checksums);
  }
  for (model::Process& process : profile.processes)
    process.started_unix_ns = profile.started_unix_ns + process.start_ns;
  for (const std::string& words : filters) profile.filters.push_back(typed_filter(words));
  for (const std::string& words : warnings) profile.warnings.push_back(typed(words));
  return profile;
}

void add_implied_sample_types(model::Profile& profile) {
  model::ProfileStats stats = profile.stats();
  if (is_heap(profile.metric())) {
    using enum Metric;
    profile.sample_types = {
        {alloc_bytes, stats}, {alloc_count, stats}, {live_bytes, stats}, {peak_bytes, stats}, {growth_bytes, stats}};
    for (model::HeapValues& values : profile.heap_values) values.growth_bytes = values.live_bytes;
  }
  if (profile.metric() != Metric::wall_time) return;
  profile.stats().watches_waits = stats.watches_waits = true;

  const auto take = [](std::uint64_t& from, std::uint64_t amount) { from -= std::min(from, amount); };
  take(stats.total, std::exchange(stats.waiting, 0));
  take(stats.samples, std::exchange(stats.waiting_samples, 0));
  std::vector<Id> roots;
  roots.reserve(profile.stacks.size());
  for (const model::Stack& stack : profile.stacks)
    roots.push_back(stack.parent == model::none ? static_cast<Id>(roots.size()) : roots[stack.parent]);
  for (const model::Sample& sample : profile.samples) {
    const model::Function& root = profile.function_of(roots[sample.stack]);
    if (sample.waiting && root.category == model::FrameCategory::marker)
      take(root.name == model::unsampled_name ? stats.unsampled : stats.incomplete, sample.weight);
  }
  // Filters may have dropped some of those waits.
  stats.unsampled = std::min(stats.unsampled, stats.total);
  stats.incomplete = std::min(stats.incomplete, stats.sampled());
  profile.sample_types.push_back({Metric::cpu_time, stats});
}

}  // namespace profrt::reading
