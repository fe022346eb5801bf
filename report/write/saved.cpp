#include <zlib.h>

#include <new>
#include <ostream>
#include <protozero/pbf_writer.hpp>

#include "report/model/saved_fields.h"
#include "report/write/writers.h"

namespace profrt::writing {
namespace {

using protozero::pbf_writer;
using Tag = protozero::pbf_tag_type;

std::uint64_t as_number(saved::Optional<const model::Id> index) { return static_cast<model::Id>(index.id + 1); }
std::uint64_t as_number(auto value) { return static_cast<std::uint64_t>(value); }

std::uint64_t as_cell(saved::Earlier<const model::Id> index, model::Id row) { return row - index.id; }
std::uint64_t as_cell(auto value, model::Id /*row*/) { return as_number(value); }

/// Writes the fields of one message.
struct Encoder {
  void operator()(Tag tag, const std::string& text) const { out.add_string(tag, text); }
  void operator()(Tag tag, double number) const { out.add_double(tag, number); }
  void operator()(Tag tag, saved::Optional<const model::Id> index) const { out.add_uint64(tag, as_number(index)); }

  /// Keys and values in turn.
  void operator()(Tag tag, const std::map<std::uint32_t, std::uint16_t>& table) const {
    protozero::packed_field_uint32 numbers(out, tag);
    for (const auto& [key, value] : table) {
      numbers.add_element(key);
      numbers.add_element(value);
    }
  }

  template <typename Entry>
  void operator()(Tag tag, const std::vector<Entry>& table) const {
    for (const Entry& entry : table) (*this)(tag, entry);
  }

  template <typename Entry>
  void operator()(Tag tag, saved::Columns<const std::vector<Entry>> columns) const {
    pbf_writer message(out, tag);
    const Entry blank;
    saved::visit_fields(blank, [&](Tag column, const auto&) {
      protozero::packed_field_uint64 numbers(message, column);
      for (model::Id row = 0; row < columns.table.size(); ++row) {
        saved::visit_fields(columns.table[row], [&](Tag field, const auto& value) {
          if (field == column) numbers.add_element(as_cell(value, row));
        });
      }
    });
  }

  template <typename Value>
  void operator()(Tag tag, const Value& value) const {
    if constexpr (std::is_class_v<Value>) {
      pbf_writer message(out, tag);
      saved::visit_fields(value, Encoder{message});
    } else {
      out.add_uint64(tag, as_number(value));
    }
  }

  pbf_writer& out;
};

}  // namespace

void write_saved(const model::Profile& profile, std::ostream& out) {
  std::string bytes;
  pbf_writer message(bytes);
  saved::visit_fields(profile, Encoder{message});
  uLongf size = compressBound(bytes.size());
  std::string packed(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()),
               bytes.size()) != Z_OK) {
    throw std::bad_alloc();
  }
  out << saved::magic << static_cast<char>(saved::version) << std::string_view(packed.data(), size);
}

}  // namespace profrt::writing
