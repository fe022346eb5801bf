// Version 58 of the processed format, which src/types/profile.ts of firefox-devtools/profiler defines. The profiler
// upgrades an older version as it loads it.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>

#include "report/analysis/totals.h"
#include "report/model/describe.h"
#include "report/write/heading.h"
#include "report/write/subset.h"
#include "report/write/writers.h"

namespace profrt::writing {
namespace {

using model::Id;
using model::none;
using nlohmann::json;

constexpr int processed_version = 58;
constexpr int gecko_version = 31;
constexpr int library_resource = 1;
constexpr int interval_phase = 1;
/// As many as the profiler shows when it chooses.
constexpr std::size_t most_visible_threads = 15;

/// The first four are in the order of model::FrameCategory. The first grey one is the default.
constexpr std::array<std::pair<const char*, const char*>, 6> categories{{{"Your code", "orange"},
                                                                         {"Library", "blue"},
                                                                         {"Runtime", "purple"},
                                                                         {"Other", "grey"},
                                                                         {"Idle", "transparent"},
                                                                         {"Region", "green"}}};
constexpr int idle_category = 4;
constexpr int region_category = 5;

double milliseconds(std::uint64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e6; }
json index_or_null(Id id) { return id == none ? json() : json(id); }
json line_or_null(std::uint32_t line) { return line == 0 ? json() : json(line); }

/// A table by column, from the columns that vary and the values of those that do not.
json table(std::size_t length, json columns, const json& constants = json::object()) {
  for (const auto& [name, value] : constants.items()) columns[name] = json(length, value);
  columns["length"] = length;
  return columns;
}

/// Ends an object that has been begun.
void write_members(const json& object, std::ostream& out) { out << std::string_view(object.dump()).substr(1); }

/// A column of the stacks' table, which as `json` would be most of the program's memory.
template <typename Pick>
void write_indices(std::span<const Id> stacks, Pick pick, std::ostream& out) {
  std::string text = "[";
  for (const Id stack : stacks) {
    if (text.size() > 1) text += ',';
    const Id index = pick(stack);
    text += index == none ? "null" : fmt::format_int(index).c_str();
  }
  out << text << ']';
}

int category_index(const model::Function& function) {
  const bool waiting = function.category == model::FrameCategory::marker && analysis::is_wait_marker(function);
  return waiting ? idle_category : static_cast<int>(function.category);
}

/// Left to itself, the profiler prefers threads with CPU time or many samples, whatever they weigh, and even a base.
json first_view(const std::vector<Track>& tracks) {
  json visible = json::array();
  for (std::size_t index = 0; index < tracks.size(); ++index) {
    if (index < most_visible_threads || tracks[index].thread == nullptr) visible.push_back(index);
  }
  return {{"initialVisibleThreads", visible}, {"initialSelectedThreads", json::array({0})}};
}

class FirefoxWriter {
 public:
  explicit FirefoxWriter(const model::Profile& profile) : profile_(profile) {}

  /// A thread at a time, since each repeats the stacks that it has.
  void write(std::ostream& out) {
    const std::vector<Track> tracks = tracks_of(profile_);
    out << R"({"threads":[)";
    for (const Track& track : tracks) {
      if (&track != tracks.data()) out << ',';
      write_thread(track, out);
    }
    out << "],";
    write_members(all_but_threads(tracks), out);
  }

 private:
  json all_but_threads(const std::vector<Track>& tracks) {
    json result = {{"meta", meta()}, {"counters", counters(tracks)}};
    if (!tracks.empty()) {
      result["meta"].update(first_view(tracks));
      result["meta"].update(time_range(tracks));
    }
    result["libs"] = libraries_.column(profile_.modules, [](const model::Module& module) {
      return json{{"arch", ""},       {"name", module.name},      {"path", module.path}, {"debugName", module.name},
                  {"breakpadId", ""}, {"debugPath", module.path}, {"codeId", nullptr}};
    });
    const json names = sources_.column(profile_.files, [&](auto& file) { return string_id(file.path); });
    result["shared"]["sources"] = table(sources_.size(), {{"filename", names}}, {{"uuid", nullptr}});
    result["shared"]["stringArray"] = strings_;
    return result;
  }

  std::size_t string_id(const std::string& text) {
    const auto [entry, is_new] = string_ids_.try_emplace(text, strings_.size());
    if (is_new) strings_.push_back(text);
    return entry->second;
  }

  [[nodiscard]] json meta() const {
    json category_list = json::array();
    for (const auto& [name, colour] : categories) {
      category_list.push_back({{"name", name}, {"color", colour}, {"subcategories", json::array({"Other"})}});
    }
    json notes = json::array();
    const auto add_notes = [&](const char* label, const std::vector<std::string>& lines) {
      for (const std::string& line : lines) notes.push_back({{"label", label}, {"format", "string"}, {"value", line}});
    };
    add_notes("Summary", summary_lines(profile_));
    add_notes("Warning", to_text(profile_.warnings));
    return {{"version", gecko_version},
            {"preprocessedProfileVersion", processed_version},
            {"product", model::title(profile_)},
            {"importedFrom", "profrt"},
            {"interval", milliseconds(profile_.slice_ns)},
            {"startTime", milliseconds(profile_.started_unix_ns)},
            {"processType", 0},
            {"stackwalk", 1},
            {"symbolicated", true},
            {"symbolicationNotSupported", true},
            {"usesOnlyOneStackType", true},
            {"sourceCodeIsNotOnSearchfox", true},
            {"sampleUnits", {{"time", "ms"}, {"eventDelay", "ms"}, {"threadCPUDelta", "ns"}}},
            {"categories", category_list},
            {"markerSchema", json::array()},
            {"extra", json::array({{{"label", "profrt"}, {"entries", notes}}})}};
  }

  /// Left to itself, the profiler spans only the samples, and cuts off what the heap did after the last allocation.
  [[nodiscard]] json time_range(const std::vector<Track>& tracks) const {
    std::vector<double> times;
    for (const Track& track : tracks) {
      const std::vector<double> own = sample_times(track);
      times.insert(times.end(), {own.front(), own.back()});
    }
    for (const model::HeapPoint& point : profile_.heap_over_time) times.push_back(milliseconds(point.time_ns));
    const auto [first, last] = std::ranges::minmax(times);
    return {{"profilingStartTime", first}, {"profilingEndTime", last + milliseconds(profile_.slice_ns)}};
  }

  [[nodiscard]] std::string pid_of(const Track& track) const {
    return track.thread != nullptr ? std::to_string(profile_.processes[track.thread->process].pid) : "base";
  }

  void write_thread(const Track& track, std::ostream& out) {
    json result = {{"processType", "default"},
                   {"processStartupTime", 0},
                   {"processShutdownTime", nullptr},
                   {"registerTime", 0},
                   {"unregisterTime", nullptr},
                   {"pausedRanges", json::array()},
                   {"name", "base"},
                   {"processName", "base"},
                   {"pid", pid_of(track)},
                   {"tid", "base"},
                   {"isMainThread", true}};
    if (track.thread != nullptr) {
      const model::Process& process = profile_.processes[track.thread->process];
      // Threads are told apart by tid, and a renamed thread or a second image repeats one.
      const std::uint32_t tid = track.thread->tid;
      const int repeats = tid_uses_[tid]++;
      result.update({{"name", thread_name(profile_, *track.thread)},
                     {"processName", process.name},
                     {"processStartupTime", milliseconds(process.start_ns)},
                     {"registerTime", milliseconds(process.start_ns)},
                     {"tid", repeats == 0 ? json(tid) : json(fmt::format("{}.{}", tid, repeats))},
                     {"isMainThread", tid == process.pid && repeats == 0}});
    }
    std::vector<Id> stacks;
    stacks.reserve(track.samples.size());
    for (const model::Sample* sample : track.samples) stacks.push_back(sample->stack);
    const Subset subset(profile_, std::move(stacks));
    add_code_tables(result, subset);
    result["samples"] = samples(track, subset);
    result["markers"] = region_markers(track);
    out << R"({"stackTable":{"length":)" << subset.stacks.size() << R"(,"prefix":)";
    write_indices(subset.stacks.old_ids(), [&](Id id) { return subset.stacks.at(profile_.stacks[id].parent); }, out);
    out << R"(,"frame":)";
    write_indices(subset.stacks.old_ids(), [&](Id id) { return subset.frames.at(profile_.stacks[id].frame); }, out);
    out << "},";
    write_members(result, out);
  }

  void add_code_tables(json& result, const Subset& subset) {
    // A frame has no file of its own, so a line in another file than its function's is left out.
    const auto own_line = [&](auto& frame) {
      return line_or_null(frame.file == profile_.functions[frame.function].file ? frame.line : 0);
    };
    const auto inlined_into = [&](auto& frame) {
      return index_or_null(frame.inlined ? subset.modules.at(profile_.functions[frame.function].module) : none);
    };
    const auto frames = [&](auto pick) { return subset.frames.column(profile_.frames, pick); };
    result["frameTable"] =
        table(subset.frames.size(),
              {{"func", frames([&](auto& frame) { return subset.functions.at(frame.function); })},
               {"category", frames([&](auto& frame) { return category_index(profile_.functions[frame.function]); })},
               {"line", frames(own_line)},
               {"inlineDepth", frames([](auto& frame) { return frame.inlined ? 1 : 0; })},
               {"nativeSymbol", frames(inlined_into)}},
              {{"address", -1}, {"subcategory", 0}, {"innerWindowID", 0}, {"column", nullptr}});

    const auto resource = [&](auto& function) { return static_cast<std::int32_t>(subset.modules.at(function.module)); };
    const auto functions = [&](auto pick) { return subset.functions.column(profile_.functions, pick); };
    result["funcTable"] =
        table(subset.functions.size(),
              {{"name", functions([&](auto& function) { return string_id(function.name); })},
               {"resource", functions(resource)},
               {"source", functions([&](auto& function) { return index_or_null(sources_.add(function.file)); })},
               {"lineNumber", functions([](auto& function) { return line_or_null(function.line); })}},
              {{"isJS", false}, {"relevantForJS", false}, {"columnNumber", nullptr}});

    json libraries = json::array();
    for (const Id module : subset.modules.old_ids()) libraries.push_back(libraries_.add(module));
    const json names = subset.modules.column(profile_.modules, [&](auto& module) { return string_id(module.name); });
    result["resourceTable"] = table(subset.modules.size(), {{"lib", libraries}, {"name", names}},
                                    {{"host", nullptr}, {"type", library_resource}});
    // The profiler marks a frame as inlined only if it has a symbol, and says "inlined into" that symbol's name. The
    // real one may be hidden or filtered out, so each module has one that stands for all.
    result["nativeSymbols"] = table(subset.modules.size(), {{"libIndex", libraries}},
                                    {{"address", 0}, {"name", string_id("the caller")}, {"functionSize", nullptr}});
  }

  /// The profiler divides by the time between samples, so those of one slice are spread over it. A base has no times,
  /// and is spread over the whole run.
  [[nodiscard]] std::vector<double> sample_times(const Track& track) const {
    const bool is_base = track.thread == nullptr;
    const auto start_of = [&](std::size_t sample) { return is_base ? 0 : track.samples[sample]->time_ns; };
    const double length = milliseconds(is_base ? std::max(profile_.duration_ns, profile_.slice_ns) : profile_.slice_ns);
    std::vector<double> times;
    for (std::size_t first = 0, end = 0; first < track.samples.size(); first = end) {
      while (end < track.samples.size() && start_of(end) == start_of(first)) ++end;
      const double step = length / static_cast<double>(end - first);
      for (std::size_t nth = 0; nth < end - first; ++nth) {
        times.push_back(milliseconds(start_of(first)) + step * static_cast<double>(nth));
      }
    }
    return times;
  }

  [[nodiscard]] json samples(const Track& track, const Subset& subset) const {
    constexpr std::array weight_types{"tracing-ms", "bytes", "samples"};
    const model::Unit unit = model::unit_of(profile_.metric());
    const bool timed = unit == model::Unit::nanoseconds;
    json columns = {{"weightType", weight_types.at(static_cast<std::size_t>(unit))}, {"time", sample_times(track)}};
    for (const model::Sample* sample : track.samples) {
      columns["stack"].push_back(subset.stacks.at(sample->stack));
      columns["weight"].push_back(timed ? json(milliseconds(sample->weight)) : json(sample->weight));
      // Time without observations, such as `[unsampled]`, has no moment, and would be a spike that flattens the graph.
      if (timed) columns["threadCPUDelta"].push_back(sample->waiting || sample->count == 0 ? 0 : sample->weight);
    }
    return table(track.samples.size(), std::move(columns));
  }

  /// One marker for each run of samples inside a region.
  json region_markers(const Track& track) {
    std::vector<std::size_t> names;
    std::vector<double> starts;
    std::vector<double> ends;
    std::map<Id, std::size_t> open;
    for (const model::Sample* sample : track.samples) {
      std::map<Id, std::size_t> still_open;
      const Id innermost = track.thread != nullptr ? sample->region : none;
      for (Id region = innermost; region != none; region = profile_.regions[region].parent) {
        const std::size_t marker = open.try_emplace(region, names.size()).first->second;
        if (marker == names.size()) {
          names.push_back(string_id(profile_.regions[region].name));
          starts.push_back(milliseconds(sample->time_ns));
          ends.emplace_back();
        }
        ends[marker] = milliseconds(sample->time_ns + profile_.slice_ns);
        still_open[region] = marker;
      }
      open = std::move(still_open);
    }
    return table(names.size(), {{"name", names}, {"startTime", starts}, {"endTime", ends}},
                 {{"data", nullptr}, {"phase", interval_phase}, {"category", region_category}});
  }

  /// A counter holds changes, and belongs to a thread. The profiler discards the first change, so that one is 0.
  [[nodiscard]] json counters(const std::vector<Track>& tracks) const {
    if (profile_.heap_over_time.empty() || tracks.empty()) return json::array();
    json columns = {{"time", json::array({milliseconds(profile_.heap_over_time.front().time_ns)})},
                    {"count", json::array({0})}};
    std::uint64_t before = 0;
    for (const model::HeapPoint& point : profile_.heap_over_time) {
      columns["time"].push_back(milliseconds(point.time_ns));
      columns["count"].push_back(static_cast<std::int64_t>(point.live_bytes - before));
      before = point.live_bytes;
    }
    return json::array({{{"name", "malloc"},
                         {"category", "Memory"},
                         {"description", "Live heap"},
                         {"pid", pid_of(tracks.front())},
                         {"mainThreadIndex", 0},
                         {"samples", table(profile_.heap_over_time.size() + 1, std::move(columns))}}});
  }

  const model::Profile& profile_;
  std::unordered_map<std::string, std::size_t> string_ids_;
  std::vector<std::string> strings_;
  Renumbering sources_;
  Renumbering libraries_;
  std::map<std::uint32_t, int> tid_uses_;
};

}  // namespace

void write_firefox(const model::Profile& profile, std::ostream& out) {
  FirefoxWriter(profile).write(out);
  out << '\n';
}

}  // namespace profrt::writing
