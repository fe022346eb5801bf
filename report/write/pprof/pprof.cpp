// https://github.com/google/pprof/blob/main/proto/profile.proto

#include <algorithm>
#include <array>
#include <map>
#include <protozero/pbf_builder.hpp>
#include <tuple>

#include "report/model/describe.h"
#include "report/model/identities.h"
#include "report/model/sample_types.h"
#include "report/write/heading.h"
#include "report/write/pprof/gzip.h"
#include "report/write/subset.h"
#include "report/write/writers.h"

namespace profrt::writing {
namespace {

using model::Id;
using model::none;
using protozero::pbf_builder;
using Tag = protozero::pbf_tag_type;

enum class ProfileField : Tag {
  sample_type = 1,
  sample = 2,
  mapping = 3,
  location = 4,
  function = 5,
  string_table = 6,
  time_nanos = 9,
  duration_nanos = 10,
  period_type = 11,
  period = 12,
  comment = 13,
  default_sample_type = 14,
};
enum class ValueTypeField : Tag { type = 1, unit = 2 };
enum class SampleField : Tag { location_id = 1, value = 2, label = 3 };
enum class LabelField : Tag { key = 1, text = 2 };
enum class MappingField : Tag {
  id = 1,
  memory_start = 2,
  memory_limit = 3,
  file_offset = 4,
  filename = 5,
  build_id = 6,
  has_functions = 7,
  has_filenames,
  has_lines,
  has_inline_frames
};
enum class LocationField : Tag { id = 1, mapping_id = 2, address = 3, line = 4 };
enum class LineField : Tag { function_id = 1, line = 2 };
enum class FunctionField : Tag { id = 1, name = 2, system_name = 3, filename = 4, start_line = 5 };

/// The names that Go's own profiles use, where it has one: pprof's options and viewers know them.
std::string_view type_name(model::Metric metric) {
  constexpr std::array names{"cpu",         "wall",       "alloc_space", "alloc_objects",
                             "inuse_space", "peak_space", "growth_space"};
  return names.at(static_cast<std::size_t>(metric));
}

struct HeapColumn {
  std::string_view type;
  std::string_view unit;
  std::uint64_t model::HeapValues::* value;
};

/// Go's four, in its order, and then ours.
constexpr auto heap_columns = std::to_array<HeapColumn>({
    {"alloc_objects", "count", &model::HeapValues::alloc_count},
    {"alloc_space", "bytes", &model::HeapValues::alloc_bytes},
    {"inuse_objects", "count", &model::HeapValues::live_count},
    {"inuse_space", "bytes", &model::HeapValues::live_bytes},
    {"peak_space", "bytes", &model::HeapValues::peak_bytes},
    {"growth_space", "bytes", &model::HeapValues::growth_bytes},
});

/// A program's label must not pass for one of ours, or of pprof's.
std::string exported_key(const std::string& key) {
  const bool is_taken =
      key == "thread" || key == "tid" || key == "pid" || key == "region" || key.starts_with("pprof::");
  return is_taken ? "label:" + key : key;
}

class PprofWriter {
 public:
  PprofWriter(const model::Profile& profile, std::ostream& out) : profile_(profile), gzip_(out) {}

  void write(bool has_comments) {
    string_id("");
    write_header();
    if (has_comments) write_comments();
    find_locations();
    for (const Track& track : tracks_of(profile_)) write_track(track);
    for (const Id location : used_locations_.old_ids()) write_location(location);
    for (const auto& [key, id] : function_ids_) write_function(key.first, key.second, id);
    write_mappings();
    for (const std::string* text : strings_) message_.add_string(ProfileField::string_table, *text);
    flush();
    gzip_.finish();
  }

 private:
  std::int64_t string_id(std::string_view text) {
    const auto [entry, is_new] = string_ids_.try_emplace(std::string(text), strings_.size());
    if (is_new) strings_.push_back(&entry->first);
    return entry->second;
  }

  /// A message is its fields one after another, so it can be written in parts.
  void flush() {
    gzip_.write(buffer_);
    buffer_.clear();
  }

  void write_value_type(ProfileField field, std::string_view type, std::string_view unit) {
    pbf_builder<ValueTypeField> value_type(message_, field);
    value_type.add_int64(ValueTypeField::type, string_id(type));
    value_type.add_int64(ValueTypeField::unit, string_id(unit));
  }

  /// A comparison is of one metric.
  [[nodiscard]] bool has_all_heap_values() const { return is_heap(profile_.metric()) && !profile_.base; }

  /// Totals that run on from one scrape to the next have no peak.
  [[nodiscard]] std::span<const HeapColumn> columns() const {
    const bool has_peak = find_type(profile_.sample_types, model::Metric::peak_bytes) != nullptr;
    return std::span(heap_columns).first(has_peak ? heap_columns.size() : 4);
  }

  void write_header() {
    const std::string_view unit = model::name_of(model::unit_of(profile_.metric()));
    if (has_all_heap_values()) {
      for (const HeapColumn& column : columns()) write_value_type(ProfileField::sample_type, column.type, column.unit);
      message_.add_int64(ProfileField::default_sample_type, string_id(type_name(profile_.metric())));
    } else {
      write_value_type(ProfileField::sample_type, "samples", "count");
      write_value_type(ProfileField::sample_type, type_name(profile_.metric()), unit);
    }
    const model::ProfileStats& stats = profile_.stats();
    if (model::is_heap(profile_.metric())) {
      write_value_type(ProfileField::period_type, "space", "bytes");
      message_.add_uint64(ProfileField::period, stats.heap_sample_bytes);
    } else if (stats.requested_hz > 0) {
      write_value_type(ProfileField::period_type, type_name(profile_.metric()), unit);
      message_.add_uint64(ProfileField::period, 1'000'000'000 / stats.requested_hz);
    }
    const model::TimeRange range = profile_.shown_range();
    message_.add_uint64(ProfileField::time_nanos, profile_.started_unix_ns + range.from_ns);
    message_.add_uint64(ProfileField::duration_nanos, range.to_ns - range.from_ns);
  }

  void write_comments() {
    for (const std::string& line : summary_lines(profile_)) {
      message_.add_int64(ProfileField::comment, string_id(line));
    }
    for (const std::string& line : to_text(profile_.warnings))
      message_.add_int64(ProfileField::comment, string_id(line));
  }

  /// A location is a real frame together with the frames inlined into it.
  void find_locations() {
    model::StackInterner interner;
    for (const model::Stack& stack : profile_.stacks) {
      const bool joins_parent = profile_.frames[stack.frame].inlined && stack.parent != none;
      const Place outer = joins_parent ? places_[stack.parent] : Place{none, stack.parent};
      places_.push_back({interner.intern(locations_, {outer.location, stack.frame}), outer.caller});
    }
  }

  void write_track(const Track& track) {
    // pprof has no time axis. It takes a base as negative samples with a label of their own.
    const std::int64_t sign = track.thread != nullptr ? 1 : -1;
    std::map<std::tuple<Id, Id, Id>, std::vector<std::int64_t>> sums;
    for (const model::Sample* sample : track.samples) {
      auto& values = sums[{sample->stack, track.thread != nullptr ? sample->region : none, sample->labels}];
      values.resize(has_all_heap_values() ? columns().size() : 2);
      for (std::size_t i = 0; i < values.size(); ++i) {
        const std::uint64_t value = has_all_heap_values() ? profile_.heap_values[sample->heap].*heap_columns[i].value
                                    : i == 0              ? sample->count
                                                          : sample->weight;
        values[i] += sign * static_cast<std::int64_t>(value);
      }
    }
    for (const auto& [key, values] : sums) {
      const auto [stack, region, labels] = key;
      write_sample(track.thread, stack, region, labels, values);
      flush();
    }
  }

  void write_sample(const model::Thread* thread, Id stack, Id region, Id labels, std::span<const std::int64_t> values) {
    pbf_builder<SampleField> sample(message_, ProfileField::sample);
    std::vector<std::uint64_t> path;
    for (; stack != none; stack = places_[stack].caller)
      path.push_back(used_locations_.add(places_[stack].location) + 1);
    sample.add_packed_uint64(SampleField::location_id, path.begin(), path.end());
    sample.add_packed_int64(SampleField::value, values.begin(), values.end());

    const auto add_label = [&](std::string_view key, std::string_view text) {
      pbf_builder<LabelField> label(sample, SampleField::label);
      label.add_int64(LabelField::key, string_id(key));
      label.add_int64(LabelField::text, string_id(text));
    };
    for (; labels != none; labels = profile_.labels[labels].parent)
      add_label(exported_key(profile_.labels[labels].key), profile_.labels[labels].value);
    if (thread == nullptr) return add_label("pprof::base", "true");
    add_label("thread", thread_name(profile_, *thread));
    if (const std::uint32_t pid = profile_.processes[thread->process].pid; pid != 0) {
      add_label("tid", std::to_string(thread->tid));
      add_label("pid", std::to_string(pid));
    }
    if (region != none) add_label("region", model::region_path(profile_, region));
  }

  void write_location(Id id) {
    pbf_builder<LocationField> location(message_, ProfileField::location);
    location.add_uint64(LocationField::id, used_locations_.at(id) + 1);
    const Id source = profile_.frames[locations_[id].frame].location;
    const model::Location place = source != none ? profile_.locations[source] : model::Location();
    if (source != none) location.add_uint64(LocationField::address, place.address);
    Id module = none;
    for (; id != none; id = locations_[id].parent) {
      const model::Frame& frame = profile_.frames[locations_[id].frame];
      const model::Function& function = profile_.functions[frame.function];
      // A line has no file of its own, so a function with lines in two files is written twice.
      const std::pair key{frame.function, frame.file != none ? frame.file : function.file};
      pbf_builder<LineField> line(location, LocationField::line);
      line.add_uint64(LineField::function_id, function_ids_.try_emplace(key, function_ids_.size() + 1).first->second);
      line.add_int64(LineField::line, frame.line);
      module = function.module;
    }
    if (place.mapping != none) module = profile_.mappings[place.mapping].module;
    if (module == none) return;
    location.add_uint64(LocationField::mapping_id,
                        mapping_ids_.try_emplace({module, place.mapping}, mapping_ids_.size() + 1).first->second);
  }

  void write_function(Id id, Id file, std::uint64_t pprof_id) {
    const model::Function& source = profile_.functions[id];
    pbf_builder<FunctionField> function(message_, ProfileField::function);
    function.add_uint64(FunctionField::id, pprof_id);
    function.add_int64(FunctionField::name, string_id(source.name));
    // pprof cuts everything in brackets out of a name that equals its system name.
    if (source.full_name != source.name) function.add_int64(FunctionField::system_name, string_id(source.full_name));
    if (file != none) function.add_int64(FunctionField::filename, string_id(profile_.files[file].path));
    if (file == source.file) function.add_int64(FunctionField::start_line, source.line);
  }

  /// pprof takes the first mapping for the program.
  void write_mappings() {
    const std::string program = profile_.processes.empty() ? "" : profile_.processes.front().name;
    for (const bool wants_program : {true, false}) {
      for (const auto& [key, id] : mapping_ids_) {
        const model::Module& module = profile_.modules[key.first];
        const bool is_program = program == module.name || program.starts_with(module.name + ':');
        if (is_program == wants_program) write_mapping(id, module, key.second);
      }
    }
  }

  void write_mapping(std::uint64_t pprof_id, const model::Module& module, Id id) {
    pbf_builder<MappingField> mapping(message_, ProfileField::mapping);
    mapping.add_uint64(MappingField::id, pprof_id);
    mapping.add_int64(MappingField::filename, string_id(module.path));
    if (id != none) {
      const model::Mapping& source = profile_.mappings[id];
      mapping.add_uint64(MappingField::memory_start, source.start);
      // To pprof, a mapping of all memory says that its addresses are those of the file.
      mapping.add_uint64(MappingField::memory_limit, source.limit != 0 ? source.limit : UINT64_MAX);
      mapping.add_uint64(MappingField::file_offset, source.file_offset);
      mapping.add_int64(MappingField::build_id, string_id(source.build_id));
    }
    for (const MappingField field : {MappingField::has_functions, MappingField::has_filenames, MappingField::has_lines,
                                     MappingField::has_inline_frames}) {
      mapping.add_bool(field, true);
    }
  }

  /// A stack's innermost location, and the stack that called it.
  struct Place {
    Id location;
    Id caller;
  };

  const model::Profile& profile_;
  GzipWriter gzip_;
  std::string buffer_;
  pbf_builder<ProfileField> message_{buffer_};

  std::unordered_map<std::string, std::int64_t> string_ids_;
  std::vector<const std::string*> strings_;
  std::vector<model::Stack> locations_;  ///< Each is a frame, and as its parent the location that it is inlined into.
  std::vector<Place> places_;            ///< One for each stack.
  Renumbering used_locations_;
  std::map<std::pair<Id, Id>, std::uint64_t> mapping_ids_;   ///< By module and mapping, which may be `none`.
  std::map<std::pair<Id, Id>, std::uint64_t> function_ids_;  ///< By function and file.
};

}  // namespace

void write_pprof(const model::Profile& profile, std::ostream& out, bool has_comments) {
  PprofWriter(profile, out).write(has_comments);
}

}  // namespace profrt::writing
