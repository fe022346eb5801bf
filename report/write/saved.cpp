#include <zlib.h>

#include <bit>
#include <new>
#include <ostream>
#include <protozero/varint.hpp>

#include "report/model/saved_fields.h"
#include "report/write/writers.h"

namespace profrt::writing {
namespace {

class Encoder {
 public:
  template <typename... Fields>
  void operator()(const Fields&... fields) {
    (put(fields), ...);
  }

  std::string bytes;

 private:
  void put(const std::string& text) {
    put(text.size());
    bytes += text;
  }

  void put(double number) { put(std::bit_cast<std::uint64_t>(number)); }

  template <typename Key, typename Value>
  void put(const std::map<Key, Value>& table) {
    put(table.size());
    for (const auto& [key, value] : table) (*this)(key, value);
  }

  template <typename Entry>
  void put(const std::vector<Entry>& table) {
    put(table.size());
    for (const Entry& entry : table) put(entry);
  }

  template <typename Value>
  void put(const Value& value) {
    if constexpr (std::is_class_v<Value>) {
      saved::visit_fields(value, *this);
    } else {
      protozero::write_varint(std::back_inserter(bytes), static_cast<std::uint64_t>(value));
    }
  }
};

}  // namespace

void write_saved(const model::Profile& profile, std::ostream& out) {
  Encoder encoder;
  encoder(profile);
  saved::visit_comparison_section(profile, encoder);
  uLongf size = compressBound(encoder.bytes.size());
  std::string packed(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(encoder.bytes.data()),
               encoder.bytes.size()) != Z_OK) {
    throw std::bad_alloc();
  }
  out << saved::magic << static_cast<char>(saved::version) << std::string_view(packed.data(), size);
}

}  // namespace profrt::writing
