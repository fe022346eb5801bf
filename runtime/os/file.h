#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "runtime/base/function_ref.h"
#include "runtime/base/text.h"
#include "runtime/os/syscall.h"

namespace profrt::os {

struct FileId {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;

  friend bool operator==(const FileId&, const FileId&) = default;
};

[[nodiscard]] inline std::optional<struct stat> status_of(int descriptor) noexcept {
  struct stat status{};
  if (os::syscall(SYS_fstat, descriptor, &status) != 0) return std::nullopt;
  return status;
}

[[nodiscard]] inline std::optional<struct stat> status_of(const char* path) noexcept {
  struct stat status{};
  if (os::syscall(SYS_newfstatat, AT_FDCWD, path, &status, 0) != 0) return std::nullopt;
  return status;
}

[[nodiscard]] inline FileId id_of(const struct stat& status) noexcept { return {status.st_dev, status.st_ino}; }

[[nodiscard]] inline std::optional<FileId> id_of(int descriptor) noexcept {
  const auto status = status_of(descriptor);
  return status ? std::optional(id_of(*status)) : std::nullopt;
}

/// Leaves `target` empty if the link cannot be read whole.
inline void read_link(const char* link, base::Path& target) noexcept {
  char buffer[4096];
  const long size = os::syscall(SYS_readlinkat, AT_FDCWD, link, buffer, sizeof buffer);
  target.clear();
  if (size > 0 && size < static_cast<long>(sizeof buffer)) target << std::string_view(buffer, size);
}

/// A descriptor for the length of one scope: the host must never find one of ours. Signal-safe.
class File {
 public:
  static constexpr int own_flags = O_CLOEXEC | O_NOCTTY | O_NONBLOCK;

  explicit File(const char* path, int flags = O_RDONLY, int mode = 0) noexcept
      : descriptor_(static_cast<int>(os::syscall(SYS_openat, AT_FDCWD, path, flags | own_flags, mode))) {}
  ~File() {
    if (is_open()) os::syscall(SYS_close, descriptor_);
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  [[nodiscard]] bool is_open() const noexcept { return descriptor_ >= 0; }
  [[nodiscard]] int error() const noexcept { return is_open() ? 0 : -descriptor_; }
  [[nodiscard]] int descriptor() const noexcept { return descriptor_; }

  /// Whether all `size` bytes were read.
  [[nodiscard]] bool read_at(std::uint64_t offset, void* buffer, std::size_t size) const noexcept {
    return os::syscall(SYS_pread64, descriptor_, buffer, size, offset) == static_cast<long>(size);
  }

  [[nodiscard]] bool write_at(std::uint64_t offset, const void* bytes, std::size_t size) const noexcept {
    return os::syscall(SYS_pwrite64, descriptor_, bytes, size, offset) == static_cast<long>(size);
  }

  /// The next part of the file; empty at its end, or on an error.
  [[nodiscard]] std::string_view read(std::span<char> buffer) const noexcept {
    const long size = os::syscall(SYS_read, descriptor_, buffer.data(), buffer.size());
    return {buffer.data(), size > 0 ? static_cast<std::size_t>(size) : 0};
  }

  /// Calls `visit` with each part that ends in `separator`, until it returns false. Parts over 6 KB are cut.
  [[gnu::noinline]] void for_each_field(char separator,
                                        base::FunctionRef<bool(std::string_view)> visit) const noexcept {
    char buffer[4096];
    base::Text<6144> line;
    for (std::string_view rest = read(buffer); !rest.empty(); rest = read(buffer)) {
      while (rest.find(separator) != std::string_view::npos) {
        line << base::take_field(rest, separator);
        if (!visit(line.view())) return;
        line.clear();
      }
      line << rest;
    }
  }

 private:
  int descriptor_;
};

}  // namespace profrt::os
