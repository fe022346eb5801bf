#include "symbolize/debug/identity.h"

#include <fmt/format.h>

#include "format/fingerprint.h"
#include "symbolize/elf/bytes.h"

namespace profrt::symbolize {
namespace {

/// Archives and some file systems keep only whole seconds.
bool is_same_time(std::uint64_t recorded_ns, std::uint64_t now_ns) {
  constexpr std::uint64_t second = 1'000'000'000;
  return now_ns == recorded_ns || now_ns == recorded_ns / second * second;
}

std::string abbreviated(std::string_view build_id) {
  return build_id.empty() ? "absent" : to_hex(build_id.substr(0, 4)) + "…";
}

bool copy(std::string_view bytes, std::uint64_t offset, void* buffer, std::uint64_t size) {
  return slice(bytes, offset).copy(static_cast<char*>(buffer), size) == size;
}

std::uint64_t fingerprint_of(const ElfFile& file) {
  return format::fingerprint(file.file().bytes.size(), [&](std::uint64_t offset, void* buffer, std::uint64_t size) {
    return copy(file.file().bytes, offset, buffer, size);
  });
}

Match compare_with_loaded(const ModuleIdentity& module, const ElfFile& file) {
  const std::string_view bytes = file.file().bytes;
  const auto read = [&](const Elf64_Phdr& segment, std::uint64_t offset, void* buffer, std::uint64_t size) {
    return copy(slice(bytes, segment.p_offset), offset, buffer, size);
  };
  if (format::loaded_fingerprint(file.segments(), read) != module.loaded_fingerprint ||
      fingerprint_of(file) == module.replacement_fingerprint) {
    return Match::different;
  }
  const bool hashed_whole = std::ranges::none_of(file.segments(), [](const Elf64_Phdr& segment) {
    return format::is_constant(segment) && segment.p_filesz > format::fingerprint_whole_limit;
  });
  return hashed_whole ? Match::same_code : Match::unproven;
}

}  // namespace

Match compare(const ModuleIdentity& module, const ElfFile& file) {
  if (!module.build_id.empty()) return file.build_id() == module.build_id ? Match::same : Match::different;
  if (module.loaded_fingerprint != 0) return compare_with_loaded(module, file);
  const std::string_view bytes = file.file().bytes;
  if (bytes.size() != module.file_size || fingerprint_of(file) != module.fingerprint) return Match::different;
  const bool hashed_whole = bytes.size() <= format::fingerprint_whole_limit;
  return hashed_whole || is_same_time(module.modified_ns, file.file().modified_ns) ? Match::same : Match::unproven;
}

std::string describe_difference(const ModuleIdentity& module, const ElfFile& file) {
  constexpr std::string_view rebuilt = "was rebuilt or replaced after this profile was recorded";
  if (!module.build_id.empty()) {
    return fmt::format("{} (build id {} is now {})", rebuilt, abbreviated(module.build_id),
                       abbreviated(file.build_id()));
  }
  if (module.fingerprint == 0)
    return "has no build id and could not be read during the run, so it cannot be recognized";
  if (compare(module, file) == Match::unproven) {
    return "was rebuilt, copied or touched after this profile was recorded, and has no build id to tell which";
  }
  return fmt::format("{} (its {} changed)", rebuilt, file.file().bytes.size() != module.file_size ? "size" : "content");
}

}  // namespace profrt::symbolize
