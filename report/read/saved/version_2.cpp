#include <algorithm>
#include <cmath>
#include <limits>
#include <protozero/pbf_reader.hpp>

#include "report/model/saved_fields.h"
#include "report/read/saved/versions.h"
#include "report/text/printable.h"

namespace profrt::reading {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;
using Tag = protozero::pbf_tag_type;

template <typename Value>
void set_number(Value& value, std::uint64_t number) {
  value = static_cast<Value>(std::is_enum_v<Value> ? std::min<std::uint64_t>(number, UINT8_MAX) : number);
  if constexpr (!std::is_enum_v<Value>) require(value == number);
}

void set_number(saved::Optional<model::Id> index, std::uint64_t number) {
  set_number(index.id, number);
  --index.id;
}

void set_cell(saved::Earlier<model::Id> index, std::uint64_t number, model::Id row) {
  require(number <= std::uint64_t{row} + 1);
  index.id = row - number;
}

void set_cell(auto&& value, std::uint64_t number, model::Id /*row*/) { set_number(value, number); }

template <typename Record>
void read_message(pbf_reader in, Record& record);

/// Reads the field at which a message stands.
struct Decoder {
  void operator()(std::string& value) const {
    const protozero::data_view text = bytes();
    value = text::printable({text.data(), text.size()});
  }

  void operator()(double& value) const {
    require(in.wire_type() == pbf_wire_type::fixed64);
    value = in.get_double();
    require(std::isfinite(value) && value >= 0);
  }

  void operator()(saved::Optional<model::Id> index) const { set_number(index, number()); }

  void operator()(std::map<std::uint32_t, std::uint16_t>& table) const {
    require(in.wire_type() == pbf_wire_type::length_delimited);
    for (auto numbers = in.get_packed_uint32(); !numbers.empty(); numbers.drop_front()) {
      const std::uint32_t key = numbers.front();
      numbers.drop_front();
      require(!numbers.empty());
      set_number(table[key], numbers.front());
    }
  }

  template <typename Entry>
  void operator()(std::vector<Entry>& table) const {
    (*this)(table.emplace_back());
  }

  template <typename Entry>
  void operator()(saved::Columns<std::vector<Entry>> columns) const {
    for (pbf_reader message(bytes()); message.next();) {
      require(message.wire_type() == pbf_wire_type::length_delimited);
      const Tag column = message.tag();
      const auto numbers = message.get_packed_uint64();
      if (columns.table.empty()) columns.table.resize(numbers.size());
      model::Id row = 0;
      for (const std::uint64_t number : numbers) {
        require(row < columns.table.size());
        saved::visit_fields(columns.table[row], [&](Tag field, auto&& value) {
          if (field == column) set_cell(value, number, row);
        });
        ++row;
      }
      require(row == columns.table.size());
    }
  }

  template <typename Value>
  void operator()(Value& value) const {
    if constexpr (std::is_class_v<Value>) {
      read_message(pbf_reader(bytes()), value);
    } else {
      set_number(value, number());
    }
  }

  [[nodiscard]] std::uint64_t number() const {
    require(in.wire_type() == pbf_wire_type::varint);
    return in.get_uint64();
  }

  [[nodiscard]] protozero::data_view bytes() const {
    require(in.wire_type() == pbf_wire_type::length_delimited);
    return in.get_view();
  }

  pbf_reader& in;
};

template <typename Record>
void read_message(pbf_reader in, Record& record) {
  while (in.next()) {
    const Tag tag = in.tag();
    bool is_known = false;
    saved::visit_fields(record, [&](Tag field, auto&& value) {
      if (field != tag) return;
      is_known = true;
      Decoder{in}(value);
    });
    if (!is_known) in.skip();
  }
}

}  // namespace

model::Profile decode_version_2(std::string_view bytes) {
  model::Profile profile;
  profile.sample_types.clear();
  read_message(pbf_reader(bytes.data(), bytes.size()), profile);
  // Those of a later release.
  std::erase_if(profile.sample_types,
                [](const model::SampleType& type) { return type.metric > model::Metric::growth_bytes; });
  return profile;
}

}  // namespace profrt::reading
