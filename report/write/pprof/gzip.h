#pragma once

#include <zlib.h>

#include <ostream>
#include <string_view>

namespace profrt::writing {

/// Compresses into a stream. Its output is whole only after `finish`.
class GzipWriter {
 public:
  explicit GzipWriter(std::ostream& out);
  GzipWriter(const GzipWriter&) = delete;
  GzipWriter& operator=(const GzipWriter&) = delete;
  ~GzipWriter();

  void write(std::string_view bytes) { compress(bytes, Z_NO_FLUSH); }
  void finish() { compress({}, Z_FINISH); }

 private:
  void compress(std::string_view bytes, int flush);

  std::ostream& out_;
  z_stream stream_{};
};

}  // namespace profrt::writing
