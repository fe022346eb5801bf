#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <protozero/exception.hpp>

#include "report/model/failure.h"
#include "report/model/saved_fields.h"
#include "report/model/slicer.h"
#include "report/read/saved/saved.h"
#include "report/read/saved/versions.h"

namespace profrt::reading {
namespace {

using model::Id;
using saved::magic;
using saved::version;

std::string unpack(std::istream& in) {
  z_stream stream{};
  if (inflateInit(&stream) != Z_OK) throw std::bad_alloc();
  std::string bytes;
  std::array<char, 1 << 14> input{};
  std::array<char, 1 << 16> output{};
  int status = Z_OK;
  while (status == Z_OK) {
    if (stream.avail_in == 0) {
      stream.avail_in = in.read(input.data(), input.size()).gcount();
      stream.next_in = reinterpret_cast<Bytef*>(input.data());
    }
    stream.avail_out = output.size();
    stream.next_out = reinterpret_cast<Bytef*>(output.data());
    status = inflate(&stream, Z_NO_FLUSH);
    bytes.append(output.data(), output.size() - stream.avail_out);
  }
  inflateEnd(&stream);
  require(status == Z_STREAM_END);
  return bytes;
}

void check_references(const model::Profile& profile) {
  const auto absent_or_below = [](Id id, std::size_t limit) { return id == model::none || id < limit; };
  require(!profile.sample_types.empty() && !profile.processes.empty() && profile.slice_ns > 0 &&
          profile.slice_ns <= model::endless_slice_ns);
  for (const model::Function& function : profile.functions) {
    require(absent_or_below(function.file, profile.files.size()) &&
            absent_or_below(function.module, profile.modules.size()) &&
            function.category <= model::FrameCategory::marker);
  }
  for (const model::Mapping& mapping : profile.mappings) require(mapping.module < profile.modules.size());
  for (const model::Location& location : profile.locations)
    require(absent_or_below(location.mapping, profile.mappings.size()));
  for (const model::Frame& frame : profile.frames) {
    require(frame.function < profile.functions.size() && absent_or_below(frame.file, profile.files.size()) &&
            absent_or_below(frame.location, profile.locations.size()));
  }
  for (Id id = 0; id < profile.stacks.size(); ++id) {
    require(absent_or_below(profile.stacks[id].parent, id) && profile.stacks[id].frame < profile.frames.size());
  }
  for (Id id = 0; id < profile.regions.size(); ++id) require(absent_or_below(profile.regions[id].parent, id));
  std::vector<std::size_t> set_sizes;
  for (const model::Label& label : profile.labels) {
    require(absent_or_below(label.parent, set_sizes.size()));
    set_sizes.push_back(label.parent == model::none ? 1 : set_sizes[label.parent] + 1);
    require(set_sizes.back() <= model::Label::most);
  }
  for (const auto& result : profile.harness_results) require(result.process < profile.processes.size());
  for (const model::IterationCount& count : profile.iteration_counts) require(count.process < profile.processes.size());
  for (const model::Thread& thread : profile.threads) require(thread.process < profile.processes.size());
  for (const model::Sample& sample : profile.samples) {
    require(sample.stack < profile.stacks.size() && sample.thread < profile.threads.size() &&
            absent_or_below(sample.region, profile.regions.size()) && sample.time_ns <= profile.duration_ns);
    require(absent_or_below(sample.labels, profile.labels.size()) &&
            absent_or_below(sample.heap, profile.heap_values.size()) && sample.wait < model::WaitKind::count);
  }
}

/// Analyses count on a sum being no less than any of its parts.
void check_sums(const model::Profile& profile) {
  const auto add = [](std::uint64_t& sum, std::uint64_t part) { require(!__builtin_add_overflow(sum, part, &sum)); };
  using enum model::Metric;
  std::uint64_t weight = 0;
  model::HeapValues heap;
  for (const model::Sample& sample : profile.samples) {
    add(weight, sample.weight);
    if (sample.heap == model::none) continue;
    model::HeapValues own = profile.heap_values[sample.heap];
    for (const model::Metric metric : {alloc_bytes, alloc_count, live_bytes, peak_bytes, growth_bytes})
      add(heap[metric], own[metric]);
  }
}

[[noreturn]] void refuse_as_damaged(const std::filesystem::path& file) {
  throw model::Failure(
      fmt::format("{} is cut short or damaged.\n  Copy it again, or save it again from its recording.", file.string()));
}

bool starts_with_magic(std::istream& in) {
  std::string start(magic.size(), '\0');
  return in.read(start.data(), static_cast<std::streamsize>(start.size())) && start == magic;
}

}  // namespace

bool is_saved(const std::filesystem::path& file) {
  std::ifstream in(file, std::ios::binary);
  return starts_with_magic(in);
}

model::Profile read_saved(const std::filesystem::path& file) {
  std::ifstream in(file, std::ios::binary);
  try {
    require(starts_with_magic(in));
    const int found = in.get();
    if (found > version) {
      throw model::Failure(
          fmt::format("{} was saved by a newer profrt (format {}; this one reads {}).\n  Update profrt.", file.string(),
                      found, version));
    }
    require(found >= 1);
    model::Profile profile = found == 1 ? decode_version_1(unpack(in)) : decode_version_2(unpack(in));
    check_references(profile);
    check_sums(profile);
    if (found == 1) add_implied_sample_types(profile);
    return profile;
  } catch (const DamagedProfile&) {
    refuse_as_damaged(file);
  } catch (const protozero::exception&) {
    refuse_as_damaged(file);
  }
}

}  // namespace profrt::reading
