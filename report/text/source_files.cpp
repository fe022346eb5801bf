#include "report/text/source_files.h"

#include <filesystem>
#include <fstream>

#include "report/text/printable.h"

namespace profrt::text {
namespace {

constexpr std::uintmax_t largest_file = 16 << 20;
constexpr std::size_t tab_stop = 4;

std::vector<std::string> read_lines(const std::string& path) {
  std::error_code error;
  // file_size fails for a pipe or a device, and is 0 for the kernel's endless files.
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error || size == 0 || size > largest_file) return {};

  std::vector<std::string> lines;
  std::ifstream file(path, std::ios::binary);
  for (std::string line; std::getline(file, line);) {
    if (line.ends_with('\r')) line.pop_back();
    std::string spaced;
    for (const char byte : line) {
      if (byte == '\t') {
        spaced.append(tab_stop - spaced.size() % tab_stop, ' ');
      } else {
        spaced += byte;
      }
    }
    lines.push_back(printable(spaced));
  }
  return lines;
}

}  // namespace

std::span<const std::string> SourceFiles::lines(const std::string& path) {
  const auto [entry, is_new] = files_.try_emplace(path);
  if (is_new) entry->second = read_lines(path);
  return entry->second;
}

std::string_view SourceFiles::line(const std::string& path, std::uint32_t number) {
  const std::span<const std::string> all = lines(path);
  return number >= 1 && number <= all.size() ? std::string_view(all[number - 1]) : std::string_view();
}

}  // namespace profrt::text
