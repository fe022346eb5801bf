#include "runtime/recording/process_record.h"

#include <array>

#include "runtime/os/proc.h"

namespace profrt::recording {
namespace {

using CommandBuffer = std::array<char, 2048>;

std::string_view read_command(CommandBuffer& buffer) noexcept { return os::File("/proc/self/cmdline").read(buffer); }

}  // namespace

bool log_process(Chunk& chunk, const Settings& settings, const RecordingIdentity& recording) noexcept {
  struct Key {
    std::uint32_t pid;
    std::uint64_t start_ticks;
  };
  // This process and its ancestors: a new image has nothing else by which to tell its run.
  std::array<Key, 17> family{};
  std::size_t family_size = 0;
  const bool is_turn_of_ring = settings.keep_ns != 0 && recording.chunk_number != 0;
  const std::size_t generations = recording.is_forked || is_turn_of_ring ? 2 : family.size();
  for (std::uint32_t pid = os::process_id(); pid != 0 && family_size < generations;) {
    const os::ProcessStatus status = os::process_status(pid).value_or(os::ProcessStatus{});
    family[family_size++] = {pid, status.start_ticks};
    pid = status.parent;
  }
  CommandBuffer buffer;
  const std::string_view command = read_command(buffer);

  const auto encode = [&](Encoder& out) {
    out.number(static_cast<std::uint64_t>(settings.modes.first));
    out.number(settings.hz);
    out.number(recording.tick_ns);
    out.number(settings.heap_sample_bytes);
    out.number(settings.run_id);
    out.number(chunk.start().unix_ns);
    out.number(recording.is_forked ? 1 : 0);
    out.number(chunk.start().loading_cpu_ns);
    out.number(family_size);
    for (const Key& key : std::span(family.data(), family_size)) {
      out.number(key.pid);
      out.number(key.start_ticks);
    }
    out.text(command);
    const std::uint64_t rest[] = {chunk.start().cpu_ns_left_out, settings.modes.all, recording.id,
                                  recording.chunk_number,        settings.keep_ns,   recording.start_unix_ns,
                                  settings.was_asked_for};
    for (const std::uint64_t field : rest) out.number(field);
  };
  return !chunk.file.append(format::RecordKind::process, encode).empty();
}

[[gnu::noinline]] void log_command(Chunk& chunk) noexcept {
  CommandBuffer buffer;
  const std::string_view command = read_command(buffer);
  if (!command.empty()) chunk.file.append(format::RecordKind::command, [&](Encoder& out) { out.text(command); });
}

}  // namespace profrt::recording
