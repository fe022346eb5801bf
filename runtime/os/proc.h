#pragma once

// What /proc says about processes. Where it is not mounted, the answers are empty. All of it is signal-safe.

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/base/text.h"
#include "runtime/os/file.h"
#include "runtime/os/memory.h"

namespace profrt::os {

[[nodiscard]] inline std::uint32_t process_id() noexcept { return os::syscall(SYS_getpid); }
[[nodiscard]] inline std::uint32_t thread_id() noexcept { return os::syscall(SYS_gettid); }

/// Whether this process has such a thread.
[[nodiscard]] inline bool is_alive(std::uint32_t tid) noexcept {
  return os::syscall(SYS_tgkill, process_id(), tid, 0) != -ESRCH;
}

struct ProcessStatus {
  std::uint32_t parent = 0;
  std::uint64_t start_ticks = 0;
};

[[nodiscard, gnu::noinline]] inline std::optional<ProcessStatus> process_status(std::uint32_t pid) noexcept {
  base::Text<64> path;
  path << "/proc/" << pid << "/stat";
  char buffer[1024];
  std::string_view fields = File(path.c_str()).read(buffer);
  // The name, in parentheses, may hold anything.
  const std::size_t name_end = fields.rfind(')');
  if (name_end == std::string_view::npos) return std::nullopt;
  fields = base::skip(fields, name_end + 2);

  ProcessStatus status;
  for (int number = 3; number <= 22; ++number) {
    const std::uint64_t value = base::parse_number(base::take_field(fields, ' ')).value_or(0);
    if (number == 4) status.parent = static_cast<std::uint32_t>(value);
    if (number == 22) status.start_ticks = value;
  }
  return status;
}

/// A line of /proc/PID/maps.
struct Mapping {
  AddressRange range;
  FileId file;             ///< Comparable only with another mapping's: overlayfs and btrfs tell `stat` otherwise.
  std::string_view place;  ///< The path, with `\012` for a newline, and perhaps `deleted_suffix`.
};

constexpr std::string_view deleted_suffix = " (deleted)";

/// Calls `visit(mapping)` for each mapped file in a /proc/PID/maps, until it returns false.
[[gnu::noinline]] inline void for_each_mapping(const char* maps_path,
                                               base::FunctionRef<bool(const Mapping&)> visit) noexcept {
  File(maps_path).for_each_field('\n', [&](std::string_view line) {
    const auto number = [&](char end, unsigned base) {
      return base::parse_number(base::take_field(line, end), base).value_or(0);
    };
    Mapping mapping;
    mapping.range.low = number('-', 16);
    mapping.range.high = number(' ', 16);
    base::take_field(line, ' ');  // Permissions.
    base::take_field(line, ' ');  // Offset.
    mapping.file.device = number(':', 16) << 32;
    mapping.file.device |= number(' ', 16);
    mapping.file.inode = number(' ', 10);
    mapping.place = base::skip(line, line.find('/'));
    return mapping.place.empty() || visit(mapping);
  });
}

/// The same with `visit(range, path)`.
template <typename Visit>
void for_each_mapped_file(const char* maps_path, Visit visit) noexcept {
  for_each_mapping(maps_path, [&](Mapping mapping) {
    if (mapping.place.ends_with(deleted_suffix)) mapping.place.remove_suffix(deleted_suffix.size());
    return visit(mapping.range, mapping.place);
  });
}

/// The name of one of this process's threads, padded with zeros.
[[nodiscard]] inline std::optional<std::array<char, 16>> thread_name(std::uint32_t tid) noexcept {
  base::Text<64> path;
  std::array<char, 16> name{};
  const std::size_t size = File((path << "/proc/self/task/" << tid << "/comm").c_str()).read(name).size();
  if (size == 0) return std::nullopt;
  name[size - 1] = '\0';  // A newline.
  return name;
}

/// Calls `visit(number, descriptor)` for each entry of a folder that is a number. `descriptor` is the folder's own.
[[gnu::noinline]] inline void for_each_number_in(const char* path,
                                                 base::FunctionRef<void(std::uint32_t, int)> visit) noexcept {
  const File folder(path, O_RDONLY | O_DIRECTORY);
  constexpr std::size_t length_offset = 16;
  constexpr std::size_t name_offset = 19;
  char entries[2048] = {};
  for (long size = 0; (size = os::syscall(SYS_getdents64, folder.descriptor(), entries, sizeof entries)) > 0;) {
    for (const char* entry = entries; entry < entries + size;) {
      if (const auto number = base::parse_number(entry + name_offset))
        visit(static_cast<std::uint32_t>(*number), folder.descriptor());
      entry += peek<std::uint16_t>(reinterpret_cast<std::uintptr_t>(entry + length_offset));
    }
  }
}

/// Calls `visit(tid)` for each thread of this process.
template <typename Visit>
void for_each_thread(Visit visit) noexcept {
  for_each_number_in("/proc/self/task", [&](std::uint32_t tid, int) { visit(tid); });
}

}  // namespace profrt::os
