#pragma once

// A target is a CPU and a C library. profrt spells it as Debian does: x86_64-linux-gnu, aarch64-linux-musl.

#include <string>
#include <string_view>

namespace profrt::launch {

/// That of these commands, and so of the runtime in the installation's lib folder itself.
[[nodiscard]] std::string own_target();

/// profrt's spelling of a triple of gcc's, clang's, Rust's or Zig's, or of a Docker platform. Empty unless it is for
/// 64-bit Linux on x86-64 or aarch64, with glibc or musl.
[[nodiscard]] std::string target_named(std::string_view triple);

/// Rust's spelling of a target.
[[nodiscard]] std::string rust_triple(std::string_view target);

}  // namespace profrt::launch
