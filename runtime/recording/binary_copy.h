#pragma once

// A ring outlives deployments, and names come from a module's file. So it keeps a copy of each that was sampled.

#include <cstdint>
#include <string_view>

#include "runtime/os/elf_image.h"
#include "runtime/os/file.h"
#include "runtime/recording/ring_index.h"

namespace profrt::recording {

struct Binary {
  const char* path;
  os::FileId id;  ///< With `modified_ns`, what `path` must still lead to.
  std::uint64_t modified_ns;
  os::Bytes build_id;
  std::uint64_t fingerprint;  ///< If it has no build id.
};

/// Adds up to about `budget` bytes to the copy beside the chunk at `chunk_path`, and marks it as in use. Any process
/// may go on where another has stopped. A file that would take over a quarter of the ring loses its debug sections.
/// False while there is more to do. Signal-safe, on a scratch stack.
[[nodiscard]] bool keep_copy(const Binary& binary, std::string_view chunk_path, RingLimits limits,
                             std::uint64_t budget) noexcept;

}  // namespace profrt::recording
