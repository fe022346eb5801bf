#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace profrt::symbolize {

/// The bytes of a file. Copies share them, and views of them stay valid as long as one copy lives.
struct MappedFile {
  std::filesystem::path path;
  std::string_view bytes;
  std::uint64_t modified_ns = 0;
  uid_t owner = 0;
  std::shared_ptr<const void> storage;
};

/// Maps a regular file. A FIFO or a device is never opened. On failure `cause` ends a sentence about the file.
[[nodiscard]] std::optional<MappedFile> map_file(const std::filesystem::path& path, std::string* cause = nullptr);

/// For bytes that are not on disk.
[[nodiscard]] MappedFile file_in_memory(std::filesystem::path name, std::string bytes);

[[nodiscard]] bool is_regular(const std::filesystem::path& path);

}  // namespace profrt::symbolize
