#include "symbolize/elf/mini_debug_info.h"

#include <lzma.h>

namespace profrt::symbolize {

std::optional<ElfFile> read_mini_debug_info(const ElfFile& file) {
  constexpr std::size_t largest_size = 512 << 20;
  const std::string_view packed = file.section_bytes(".gnu_debugdata");
  lzma_stream stream = LZMA_STREAM_INIT;
  if (packed.empty() || lzma_stream_decoder(&stream, largest_size, 0) != LZMA_OK) return std::nullopt;
  stream.next_in = reinterpret_cast<const std::uint8_t*>(packed.data());
  stream.avail_in = packed.size();

  std::string bytes;
  lzma_ret status = LZMA_OK;
  while (status == LZMA_OK && stream.total_out < largest_size) {
    bytes.resize(std::min<std::size_t>(largest_size, 2 * stream.total_out + 65536));
    stream.next_out = reinterpret_cast<std::uint8_t*>(bytes.data()) + stream.total_out;
    stream.avail_out = bytes.size() - stream.total_out;
    status = lzma_code(&stream, LZMA_FINISH);
  }
  bytes.resize(stream.total_out);
  lzma_end(&stream);
  return status == LZMA_STREAM_END ? ElfFile::parse(file_in_memory(file.file().path, std::move(bytes))) : std::nullopt;
}

}  // namespace profrt::symbolize
