#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <fstream>
#include <limits>
#include <protozero/exception.hpp>
#include <protozero/varint.hpp>

#include "report/model/failure.h"
#include "report/model/saved_fields.h"
#include "report/model/slicer.h"
#include "report/read/saved/saved.h"
#include "report/text/printable.h"

namespace profrt::reading {
namespace {

using model::Id;
using saved::magic;
using saved::version;
using saved::visit_comparison_section;
using saved::visit_fields;

struct Damaged {};

void require(bool condition) {
  if (!condition) throw Damaged();
}

class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : at_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  template <typename... Fields>
  void operator()(Fields&... fields) {
    (get(fields), ...);
  }

  [[nodiscard]] bool has_more() const { return at_ != end_; }

 private:
  std::uint64_t number(std::uint64_t largest) {
    try {
      const std::uint64_t value = protozero::decode_varint(&at_, end_);
      require(value <= largest);
      return value;
    } catch (const protozero::exception&) {
      throw Damaged();
    }
  }

  std::size_t length() {
    const std::uint64_t value = number(model::none - 1);
    require(value <= static_cast<std::uint64_t>(end_ - at_));
    return value;
  }

  void get(model::Metric& metric) { metric = model::Metric(number(std::uint8_t(model::Metric::peak_bytes))); }
  void get(model::FrameCategory& category) {
    category = model::FrameCategory(number(std::uint8_t(model::FrameCategory::marker)));
  }

  void get(symbolize::Language& language) { language = symbolize::Language(number(UINT8_MAX)); }
  void get(model::HarnessResult::Kind& kind) { kind = model::HarnessResult::Kind(number(UINT8_MAX)); }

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
    if constexpr (std::is_class_v<Value>) {
      visit_fields(value, *this);
    } else {
      value = static_cast<Value>(number(std::numeric_limits<Value>::max()));
    }
  }

  const char* at_;
  const char* end_;
};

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
  require(!profile.processes.empty() && profile.slice_ns > 0 && profile.slice_ns <= model::endless_slice_ns);
  for (const model::Function& function : profile.functions) {
    require(absent_or_below(function.file, profile.files.size()) &&
            absent_or_below(function.module, profile.modules.size()));
  }
  for (const model::Frame& frame : profile.frames) {
    require(frame.function < profile.functions.size() && absent_or_below(frame.file, profile.files.size()));
  }
  for (Id id = 0; id < profile.stacks.size(); ++id) {
    require(absent_or_below(profile.stacks[id].parent, id) && profile.stacks[id].frame < profile.frames.size());
  }
  for (Id id = 0; id < profile.regions.size(); ++id) require(absent_or_below(profile.regions[id].parent, id));
  for (const auto& result : profile.harness_results) require(result.process < profile.processes.size());
  for (const model::IterationCount& count : profile.iteration_counts) require(count.process < profile.processes.size());
  for (const model::Thread& thread : profile.threads) require(thread.process < profile.processes.size());
  for (const model::Sample& sample : profile.samples) {
    require(sample.stack < profile.stacks.size() && sample.thread < profile.threads.size() &&
            absent_or_below(sample.region, profile.regions.size()) && sample.time_ns <= profile.duration_ns);
  }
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
    require(found == version);
    const std::string bytes = unpack(in);
    model::Profile profile;
    Decoder decode(bytes);
    decode(profile);
    if (decode.has_more()) visit_comparison_section(profile, decode);
    check_references(profile);
    return profile;
  } catch (const Damaged&) {
    throw model::Failure(fmt::format(
        "{} is cut short or damaged.\n  Copy it again, or save it again from its recording.", file.string()));
  }
}

}  // namespace profrt::reading
