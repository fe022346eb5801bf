#include "report/write/pprof/gzip.h"

#include <doctest/doctest.h>

#include <random>
#include <sstream>

TEST_CASE("gzip output holds every byte, however the writes are sized") {
  std::mt19937 random(1);
  std::ostringstream out;
  profrt::writing::GzipWriter gzip(out);
  std::string written;
  for (const std::size_t size : {0, 1, 16384, 300'000, 0, 7}) {
    std::string piece(size, '\0');
    for (char& byte : piece) byte = static_cast<char>(random());
    gzip.write(piece);
    written += piece;
  }
  gzip.finish();

  std::string packed = out.str();
  std::string unpacked(written.size(), '\0');
  z_stream stream{};
  REQUIRE(inflateInit2(&stream, MAX_WBITS + 16) == Z_OK);
  stream.next_in = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_in = packed.size();
  stream.next_out = reinterpret_cast<Bytef*>(unpacked.data());
  stream.avail_out = unpacked.size();
  CHECK(inflate(&stream, Z_FINISH) == Z_STREAM_END);
  inflateEnd(&stream);
  CHECK((unpacked == written));
}
