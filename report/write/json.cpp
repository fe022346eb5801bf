#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <ostream>

#include "report/analysis/labels.h"
#include "report/analysis/totals.h"
#include "report/model/describe.h"
#include "report/write/writers.h"

namespace profrt::writing {
namespace {

using Json = nlohmann::ordered_json;
using model::Id;
using model::none;
using model::Profile;

constexpr int version = 1;

Json index(Id id) { return id == none ? Json() : Json(id); }
Json line(std::uint32_t number) { return number == 0 ? Json() : Json(number); }
Json range(symbolize::LineRange lines) { return lines.empty() ? Json() : Json::array({lines.first, lines.last}); }
Json file(const Profile& profile, Id id) { return id == none ? Json() : Json(profile.files[id].path); }

/// Writes a member that is an array, an entry at a time: the whole document may not fit in memory as a tree.
template <typename Entry, typename Convert>
void write_array(std::ostream& out, std::string_view name, const std::vector<Entry>& table, Convert convert) {
  out << ",\n\"" << name << "\":[";
  for (Id id = 0; id < table.size(); ++id) out << (id == 0 ? "\n" : ",\n") << convert(table[id], id);
  out << ']';
}

Json stats_json(const model::ProfileStats& stats) {
  return {{"clock", stats.clock},
          {"requested_hz", stats.requested_hz},
          {"heap_sample_bytes", stats.heap_sample_bytes},
          {"thinning", stats.thinning},
          {"samples", stats.samples},
          {"dropped_samples", stats.dropped_samples},
          {"cpu_ns", stats.cpu_ns},
          {"paused_ns", stats.paused_ns},
          {"overhead_ns", stats.overhead_ns},
          {"total", stats.total},
          {"incomplete", stats.incomplete},
          {"unsampled", stats.unsampled},
          {"loading", stats.loading},
          {"waiting", stats.waiting - stats.ready},
          {"ready", stats.ready}};
}

Json findings_json(std::span<const model::Finding> findings) {
  Json all = Json::array();
  for (const model::Finding& finding : findings) {
    all.push_back({{"kind", finding.kind},
                   {"function", finding.function},
                   {"file", finding.file.empty() ? Json() : Json(finding.file)},
                   {"line", line(finding.line)},
                   {"candidates", range(finding.candidates)},
                   {"weight", finding.weight},
                   {"text", finding.cause},
                   {"evidence", finding.evidence},
                   {"remedy", finding.remedy}});
  }
  return all;
}

Json head_json(const Profile& profile) {
  Json head{{"format", "profrt"},
            {"version", version},
            {"metric", name_of(profile.metric())},
            {"unit", name_of(unit_of(profile.metric()))},
            {"total", analysis::total_weight(profile.samples)},
            {"started_unix_ms", profile.started_unix_ns / 1'000'000},
            {"duration_ns", profile.duration_ns},
            {"slice_ns", profile.slice_ns},
            {"trust", stats_json(profile.stats())},
            {"filters", to_text(profile.filters)},
            {"warnings", to_text(profile.warnings)}};
  if (is_heap(profile.metric())) {
    head["heap"] = {{"alloc_bytes", profile.heap.alloc_bytes},
                    {"alloc_count", profile.heap.alloc_count},
                    {"live_bytes", profile.heap.live_bytes},
                    {"peak_bytes", profile.heap.peak_bytes},
                    {"growth_bytes", profile.heap.growth_bytes}};
  }
  head["findings"] = findings_json(profile.findings);
  if (profile.base)
    head["base"] = {{"total", analysis::total_weight(profile.base->samples)},
                    {"findings", findings_json(profile.base->findings)},
                    {"trust", stats_json(profile.base->stats)}};
  return head;
}

void write_functions(const Profile& profile, std::ostream& out) {
  const std::vector<analysis::FunctionTotals> totals = analysis::function_totals(profile, profile.samples);
  std::vector<analysis::FunctionTotals> before;
  if (profile.base) before = analysis::function_totals(profile, profile.base->samples);
  std::vector<analysis::FunctionTotals> shared;
  if (profile.base) shared = analysis::function_totals(profile, profile.base->shared);
  const analysis::Noise noise(profile);
  write_array(out, "functions", profile.functions, [&](const model::Function& function, Id id) {
    Json entry{{"name", function.name},
               {"full_name", function.full_name},
               {"file", file(profile, function.file)},
               {"line", line(function.line)},
               {"module", function.module == none ? Json() : Json(profile.modules[function.module].path)},
               {"origin", name_of(function.category)},
               {"self", totals[id].self},
               {"total", totals[id].total},
               {"self_waiting", totals[id].self_waiting},
               {"self_ready", totals[id].self_ready}};
    if (profile.base) {
      entry["base"] = {{"self", before[id].self},
                       {"total", before[id].total},
                       {"self_is_noise", noise.explains(before[id].self, totals[id].self, shared[id].self)},
                       {"total_is_noise", noise.explains(before[id].total, totals[id].total, shared[id].total)}};
    }
    return entry;
  });
}

void write_labels(const Profile& profile, std::span<const std::string> keys, std::ostream& out) {
  write_array(out, "labels", profile.labels, [&](const model::Label&, Id id) {
    nlohmann::json set;
    for (; id != none; id = profile.labels[id].parent) set[profile.labels[id].key] = profile.labels[id].value;
    return set;
  });
  if (keys.empty()) return;
  std::vector<Json> rows;
  for (const std::string& key : keys) {
    for (const auto& [value, total, waiting, ready, base_total] : analysis::label_totals(profile, key)) {
      rows.push_back({{"key", key},
                      {"value", value ? Json(*value) : Json()},
                      {"total", total},
                      {"waiting", waiting},
                      {"ready", ready}});
      if (profile.base) rows.back()["base_total"] = base_total;
    }
  }
  write_array(out, "by_label", rows, [](const Json& row, Id) { return row; });
}

/// For the tables of numbers, which have millions of entries.
std::string index_text(Id id) { return id == none ? "null" : std::to_string(id); }

}  // namespace

void write_json(const Profile& profile, std::ostream& out, std::span<const std::string> label_keys) {
  std::string head = head_json(profile).dump();
  head.pop_back();
  out << head;
  write_functions(profile, out);
  write_array(out, "processes", profile.processes, [](const model::Process& process, Id) {
    return Json{{"pid", process.pid},
                {"name", process.name},
                {"command", process.command},
                {"start_ns", process.start_ns},
                {"duration_ns", process.duration_ns}};
  });
  write_array(out, "threads", profile.threads, [](const model::Thread& thread, Id) {
    return Json{{"process", thread.process}, {"tid", thread.tid}, {"name", thread.name}};
  });
  const std::vector<std::uint64_t> in_region = analysis::region_weights(profile);
  write_array(out, "regions", profile.regions, [&](const model::Region& region, Id id) {
    return Json{{"parent", index(region.parent)}, {"name", region.name}, {"total", in_region[id]}};
  });
  write_labels(profile, label_keys, out);
  write_array(out, "frames", profile.frames, [&](const model::Frame& frame, Id) {
    return Json{{"function", frame.function},
                {"file", file(profile, frame.file)},
                {"line", line(frame.line)},
                {"candidates", range(frame.candidates)},
                {"inlined", frame.inlined}};
  });
  write_array(out, "stacks", profile.stacks, [](const model::Stack& stack, Id) {
    return fmt::format(R"({{"parent":{},"frame":{}}})", index_text(stack.parent), stack.frame);
  });
  write_array(out, "samples", profile.samples, [](const model::Sample& sample, Id) {
    return fmt::format(
        R"({{"stack":{},"thread":{},"region":{},"labels":{},"time_ns":{},"weight":{},"count":{},"waiting":{}{}}})",
        sample.stack, sample.thread, index_text(sample.region), index_text(sample.labels), sample.time_ns,
        sample.weight, sample.count, sample.is_blocked(),
        sample.waiting ? fmt::format(R"(,"wait":"{}")", name_of(sample.wait)) : "");
  });
  if (is_heap(profile.metric())) {
    write_array(out, "heap_over_time", profile.heap_over_time, [](const model::HeapPoint& point, Id) {
      return fmt::format(R"({{"time_ns":{},"live_bytes":{}}})", point.time_ns, point.live_bytes);
    });
  }
  if (profile.base) {
    write_array(out, "benchmarks", profile.base->benchmarks, [](const model::ComparedBenchmark& benchmark, Id) {
      return Json{{"name", benchmark.name},
                  {"iterations", benchmark.iterations},
                  {"per_iteration", static_cast<double>(benchmark.after) / benchmark.iterations},
                  {"base_per_iteration", static_cast<double>(benchmark.before) / benchmark.iterations}};
    });
    write_array(out, "base_samples", profile.base->samples, [](const model::Sample& sample, Id) {
      return fmt::format(R"({{"stack":{},"labels":{},"weight":{},"count":{}}})", sample.stack,
                         index_text(sample.labels), sample.weight, sample.count);
    });
  }
  out << "}\n";
}

}  // namespace profrt::writing
