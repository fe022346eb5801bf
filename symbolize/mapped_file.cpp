#include "symbolize/mapped_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace profrt::symbolize {

std::optional<MappedFile> map_file(const std::filesystem::path& path, std::string* cause) {
  const auto fail = [&](int error) {
    if (cause != nullptr) {
      *cause = error == 0        ? "is not a regular file"
               : error == ENOENT ? "does not exist"
                                 : fmt::format("cannot be read ({})", std::strerror(error));
    }
    return std::nullopt;
  };
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return fail(errno);
  if (!S_ISREG(status.st_mode)) return fail(0);

  // The path may name something else by now, so the open must not block and the descriptor is checked again.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (descriptor < 0) return fail(errno);
  const bool regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
  const std::size_t size = regular ? status.st_size : 0;
  void* const start = size == 0 ? nullptr : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const int error = errno;
  close(descriptor);
  if (!regular) return fail(0);
  if (start == MAP_FAILED) return fail(error);

  const auto unmap = [size](void* mapping) {
    if (mapping != nullptr) munmap(mapping, size);
  };
  return MappedFile{.path = path,
                    .bytes = {static_cast<const char*>(start), size},
                    .modified_ns = static_cast<std::uint64_t>(status.st_mtim.tv_sec) * 1'000'000'000 +
                                   static_cast<std::uint64_t>(status.st_mtim.tv_nsec),
                    .owner = status.st_uid,
                    .storage = std::shared_ptr<void>(start, unmap)};
}

MappedFile file_in_memory(std::filesystem::path name, std::string bytes) {
  const auto storage = std::make_shared<const std::string>(std::move(bytes));
  return {.path = std::move(name), .bytes = *storage, .storage = storage};
}

bool is_regular(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

}  // namespace profrt::symbolize
