#include "report/read/names/kept_run.h"

#include <array>
#include <cmath>
#include <protozero/exception.hpp>
#include <protozero/pbf_builder.hpp>
#include <protozero/pbf_message.hpp>
#include <stdexcept>
#include <unordered_map>

namespace profrt::reading {
namespace {

using protozero::pbf_builder;
using protozero::pbf_message;
using protozero::tag_and_type;
using symbolize::SourceFrame;

// Stored files depend on these numbers. Add fields, and never change the meaning of one.
enum class RunField : protozero::pbf_tag_type { string = 1, module = 2, timing = 3 };
enum class ModuleField : protozero::pbf_tag_type {
  key = 1,
  settings = 2,
  warning = 3,
  lacks_symbols = 4,
  frame = 5,
  source = 6,
  line = 7,
};
enum class TimingField : protozero::pbf_tag_type { name = 1, iteration_ns = 2, pid = 3, end_unix_ns = 4 };

constexpr auto bytes_type = protozero::pbf_wire_type::length_delimited;
constexpr auto number_type = protozero::pbf_wire_type::varint;

/// Names and paths come again at nearly every address.
class StringTable {
 public:
  std::uint64_t operator()(std::string_view text) {
    const auto [entry, is_new] = indices_.try_emplace(text, strings.size());
    if (is_new) strings.push_back(text);
    return entry->second;
  }

  std::vector<std::string_view> strings;

 private:
  std::unordered_map<std::string_view, std::uint64_t> indices_;
};

void write_module(pbf_builder<ModuleField> out, const std::string& key, const Module& module, StringTable& string) {
  const auto add_row = [&](ModuleField field, std::initializer_list<std::uint64_t> numbers) {
    out.add_packed_uint64(field, numbers.begin(), numbers.end());
  };
  out.add_bytes(ModuleField::key, key);
  out.add_bytes(ModuleField::settings, module.settings);
  for (const std::string& warning : module.warnings) out.add_bytes(ModuleField::warning, warning);
  out.add_bool(ModuleField::lacks_symbols, module.lacks_symbols);
  for (const auto& [address, chain] : module.chains) {
    for (const SourceFrame& frame : chain) {
      add_row(ModuleField::frame,
              {address, string(frame.name), string(frame.full_name), string(frame.file), frame.line,
               string(frame.function_file), frame.function_line, static_cast<std::uint64_t>(frame.language),
               frame.inlined ? 1U : 0U, frame.nameless ? 1U : 0U, string(frame.owner) + 1,
               static_cast<std::uint64_t>(frame.role), frame.candidates.first, frame.candidates.last,
               frame.is_prebuilt ? 1U : 0U});
    }
  }
  for (const auto& [path, source] : module.sources) {
    add_row(ModuleField::source, {string(path), source.modified_ns});
    for (const auto& [number, text] : source.lines) add_row(ModuleField::line, {string(path), number, string(text)});
  }
}

/// The first `size` numbers of a packed field. Those past the first `needed` are 0 if it lacks them.
template <std::size_t size, std::size_t needed = size>
std::array<std::uint64_t, size> read_row(pbf_message<ModuleField>& in) {
  std::array<std::uint64_t, size> row{};
  auto numbers = in.get_packed_uint64();
  std::size_t count = 0;
  for (; count < size && !numbers.empty(); numbers.drop_front()) row[count++] = numbers.front();
  if (count < needed) throw std::out_of_range("a short row");
  return row;
}

void read_module(pbf_message<ModuleField> in, const std::vector<std::string>& strings, Run& run) {
  std::string key;
  Module module;
  while (in.next()) {
    switch (in.tag_and_type()) {
      case tag_and_type(ModuleField::key, bytes_type):
        key = in.get_bytes();
        break;
      case tag_and_type(ModuleField::settings, bytes_type):
        module.settings = in.get_bytes();
        break;
      case tag_and_type(ModuleField::warning, bytes_type):
        module.warnings.push_back(in.get_bytes());
        break;
      case tag_and_type(ModuleField::lacks_symbols, number_type):
        module.lacks_symbols = in.get_uint64() != 0;
        break;
      case tag_and_type(ModuleField::frame, bytes_type): {
        const auto [address, name, full_name, file, line, function_file, function_line, language, inlined, nameless,
                    owner, role, first, last, is_prebuilt] = read_row<15, 10>(in);
        module.chains[address].push_back({strings.at(name),
                                          strings.at(full_name),
                                          strings.at(file),
                                          static_cast<std::uint32_t>(line),
                                          strings.at(function_file),
                                          static_cast<std::uint32_t>(function_line),
                                          static_cast<symbolize::Language>(language),
                                          inlined != 0,
                                          nameless != 0,
                                          owner != 0 ? strings.at(owner - 1) : "",
                                          static_cast<symbolize::InstructionRole>(role),
                                          {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(last)},
                                          is_prebuilt != 0});
        break;
      }
      case tag_and_type(ModuleField::source, bytes_type): {
        const auto [path, modified_ns] = read_row<2>(in);
        module.sources[strings.at(path)].modified_ns = modified_ns;
        break;
      }
      case tag_and_type(ModuleField::line, bytes_type): {
        const auto [path, number, text] = read_row<3>(in);
        module.sources[strings.at(path)].lines[static_cast<std::uint32_t>(number)] = strings.at(text);
        break;
      }
      default:
        in.skip();
    }
  }
  run.modules[key] = std::move(module);
}

Timing read_timing(pbf_message<TimingField> in) {
  Timing timing;
  while (in.next()) {
    switch (in.tag_and_type()) {
      case tag_and_type(TimingField::name, bytes_type):
        timing.name = in.get_bytes();
        break;
      case tag_and_type(TimingField::iteration_ns, protozero::pbf_wire_type::fixed64):
        timing.iteration_ns = in.get_double();
        break;
      case tag_and_type(TimingField::pid, number_type):
        timing.pid = in.get_uint32();
        break;
      case tag_and_type(TimingField::end_unix_ns, number_type):
        timing.end_unix_ns = in.get_uint64();
        break;
      default:
        in.skip();
    }
  }
  if (!std::isfinite(timing.iteration_ns)) throw std::out_of_range("not a time");
  return timing;
}

}  // namespace

std::string encode(const Run& run) {
  std::string bytes;
  pbf_builder<RunField> out(bytes);
  StringTable table;
  for (const auto& [key, module] : run.modules) write_module({out, RunField::module}, key, module, table);
  for (const std::string_view text : table.strings) out.add_bytes(RunField::string, text.data(), text.size());
  for (const Timing& timing : run.timings) {
    pbf_builder<TimingField> fields(out, RunField::timing);
    fields.add_bytes(TimingField::name, timing.name);
    fields.add_double(TimingField::iteration_ns, timing.iteration_ns);
    fields.add_uint32(TimingField::pid, timing.pid);
    fields.add_uint64(TimingField::end_unix_ns, timing.end_unix_ns);
  }
  return bytes;
}

std::optional<Run> decode(std::string_view bytes) {
  try {
    const auto each = [&](RunField field, auto read) {
      for (pbf_message<RunField> in(bytes.data(), bytes.size()); in.next(field, bytes_type);) read(in.get_view());
    };
    Run run;
    std::vector<std::string> strings;
    each(RunField::string, [&](protozero::data_view text) { strings.emplace_back(text.data(), text.size()); });
    each(RunField::module,
         [&](protozero::data_view module) { read_module(pbf_message<ModuleField>(module), strings, run); });
    each(RunField::timing,
         [&](protozero::data_view timing) { run.timings.push_back(read_timing(pbf_message<TimingField>(timing))); });
    return run;
  } catch (const protozero::exception&) {
    return std::nullopt;
  } catch (const std::out_of_range&) {
    return std::nullopt;
  }
}

}  // namespace profrt::reading
