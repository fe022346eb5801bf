#pragma once

#include <iosfwd>
#include <span>
#include <string_view>
#include <vector>

#include "report/model/profile.h"

namespace profrt::pipeline {

struct Request;

struct Format {
  std::string_view name;
  std::vector<std::string_view> extensions;  ///< The first is the usual one.
  /// Only the page takes more than the first profile.
  void (*write)(std::span<const model::Profile>, const Request&, std::ostream&) = nullptr;
  bool timeline = false;     ///< It keeps when samples were taken.
  bool addresses = false;    ///< It keeps the addresses of frames.
  bool heap_values = false;  ///< It shows more of a heap sample than its weight.
  bool binary = false;
};

[[nodiscard]] std::span<const Format> formats();

/// `name` is one of theirs.
[[nodiscard]] const Format& format_named(std::string_view name);

/// The one whose extension the file has; text if none does.
[[nodiscard]] const Format& format_for_file(std::string_view file);

}  // namespace profrt::pipeline
