#include "tests/unit/recording/files.h"

#include <fmt/format.h>

#include <bit>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "runtime/recording/encoder.h"

namespace profrt::tests {
namespace {

using format::RecordKind;

template <typename T>
std::string raw(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string spell(const reading::Recording& tables, const reading::Frame& frame) {
  if (frame.kind == reading::FrameKind::generated) return fmt::format("{:#x}", frame.address);
  if (frame.kind != reading::FrameKind::native) return frame.name;
  const std::string& path = tables.modules.at(frame.module).path;
  return fmt::format("{}+{:#x}", path.substr(path.rfind('/') + 1), frame.address);
}

Spelled spell(const reading::Recording& tables, const reading::Sample& sample) {
  Spelled spelled{{}, tables.threads.at(sample.thread).name, {}, sample.time_ns, sample.weight};
  for (std::uint32_t node = sample.stack; node != reading::none; node = tables.stacks.at(node).parent) {
    spelled.stack.insert(
        0, spell(tables, tables.frames.at(tables.stacks.at(node).frame)) + (node == sample.stack ? "" : ";"));
  }
  for (std::uint32_t region = sample.region; region != reading::none; region = tables.regions.at(region).parent)
    spelled.region.insert(0, tables.regions.at(region).name + "/");
  return spelled;
}

}  // namespace

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "profrt-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
  folder_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::filesystem::path Scratch::write(const std::string& bytes) const {
  std::filesystem::path file = folder_ / "app.profrt";
  // Overwriting would make some file systems wait for the disk.
  std::filesystem::remove(file);
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

std::string bytes_of(const std::filesystem::path& file) {
  std::string bytes(std::filesystem::file_size(file), '\0');
  std::ifstream(file, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  return bytes;
}

Sketch::Sketch(std::uint64_t cpu_ns_before_start, bool forked)
    : bytes_(raw(format::FileHeader{format::magic, 1, sizeof(format::FileHeader), {}})) {
  add(RecordKind::process, {0U, 1000U, 0U, 0U, 7U, 1U, forked ? 1U : 0U, cpu_ns_before_start, 1U, 42U, 9U, "app"});
  add(RecordKind::module, {1U, 1U, "/bin/app", "", 0U, 0U, 0U, ""});
}

Sketch::Sketch(const std::vector<Field>& process)
    : bytes_(raw(format::FileHeader{format::magic, 2, sizeof(format::FileHeader), {}})) {
  add(RecordKind::process, process);
}

Sketch& Sketch::add(RecordKind kind, const std::vector<Field>& fields, const std::vector<std::uint64_t>& counters) {
  add(kind, fields);
  std::string words;
  for (const std::uint64_t counter : counters) words += raw(format::Counter::pack(counter));
  bytes_.replace(bytes_.size() / 8 * 8 - words.size(), words.size(), words);
  return *this;
}

Sketch& Sketch::add(RecordKind kind, const std::vector<Field>& fields) {
  std::array<std::uint8_t, 1024> content{};
  recording::Encoder out(content);
  for (const Field& field : fields) {
    if (const auto* number = std::get_if<std::uint64_t>(&field)) {
      out.number(*number);
    } else {
      out.text(std::get<std::string>(field));
    }
  }
  const std::size_t size = (out.size() + 3) / 4 * 4;
  const std::uint32_t word =
      format::RecordHeader::pack(sizeof(format::RecordHeader) + size + format::changing_bytes(kind), kind);
  bytes_ += raw(format::RecordHeader{word, format::checksum(word, content.data(), size)}) +
            raw(content).substr(0, size + format::changing_bytes(kind));
  return set(format::Total::used_bytes, bytes_.size());
}

Sketch& Sketch::set(format::Total total, std::uint64_t value) {
  const std::size_t place = offsetof(format::FileHeader, totals) + 8 * static_cast<std::size_t>(total);
  bytes_.replace(place, 8, raw(format::Counter::pack(value)));
  return *this;
}

Sketch& Sketch::add_thread(std::uint64_t stream, std::uint64_t origin, std::uint64_t flags, std::uint64_t weight_ns,
                           std::uint64_t address) {
  add(RecordKind::thread, {stream, 100 + stream, origin, "worker"});
  return add(RecordKind::sample, {stream, 0U, flags, 5U, weight_ns, 0U, 0U, 0U, 1U, token(format::Token::module, 1),
                                  token(format::Token::exact_address, format::zigzag(address))});
}

std::uint64_t Contents::weight_of(std::string_view stack) const {
  std::uint64_t weight = 0;
  for (const Spelled& sample : samples) weight += sample.stack == stack ? sample.weight : 0;
  return weight;
}

Contents read_all(const std::filesystem::path& file, const reading::ReadOptions& options) {
  std::vector<reading::Sample> samples;
  Contents contents{read_recording(file, options, [&](const reading::Sample& one) { samples.push_back(one); }), {}};
  for (const reading::Sample& sample : samples) contents.samples.push_back(spell(contents.recording, sample));
  return contents;
}

Contents read_all(const Sketch& sketch, const reading::ReadOptions& options) {
  return read_all(Scratch().write(sketch.bytes()), options);
}

}  // namespace profrt::tests
