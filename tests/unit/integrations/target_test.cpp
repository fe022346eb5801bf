#include "integrations/launch/target.h"

#include <doctest/doctest.h>

namespace profrt::launch {
namespace {

TEST_CASE("a target has many spellings") {
  for (const std::string triple :
       {"aarch64-linux-gnu", "aarch64-unknown-linux-gnu", "aarch64-redhat-linux", "arm64", "aarch64", "linux/arm64",
        "linux/arm64/v8", "aarch64-linux-gnu.2.28", "aarch64-none-linux-gnu"})
    CHECK_MESSAGE(target_named(triple) == "aarch64-linux-gnu", triple);
  for (const std::string triple :
       {"x86_64-linux-musl", "x86_64-unknown-linux-musl", "x86_64-alpine-linux-musl", "amd64-musl"})
    CHECK_MESSAGE(target_named(triple) == "x86_64-linux-musl", triple);
  for (const std::string triple : {"x86_64-pc-linux-gnu", "x86-64", "linux/amd64"})
    CHECK_MESSAGE(target_named(triple) == "x86_64-linux-gnu", triple);
  CHECK(rust_triple("x86_64-linux-musl") == "x86_64-unknown-linux-musl");
}

TEST_CASE("another system, ABI or CPU is no target") {
  for (const std::string triple : {"", "-", "aarch64-apple-darwin", "aarch64-linux-android", "x86_64-pc-windows-gnu",
                                   "x86_64-unknown-linux-gnux32", "aarch64_be-linux-gnu", "i686-linux-gnu", "../lib",
                                   "aarch64-unknown-none", "riscv64-linux-gnu"})
    CHECK_MESSAGE(target_named(triple).empty(), triple);
}

}  // namespace
}  // namespace profrt::launch
