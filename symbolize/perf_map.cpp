#include "symbolize/perf_map.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>
#include <unistd.h>

#include <map>

#include "symbolize/demangle.h"
#include "symbolize/demanglers/characters.h"
#include "symbolize/mapped_file.h"
#include "symbolize/nameless.h"

namespace profrt::symbolize {
namespace {

std::optional<std::uint64_t> consume_field(std::string_view& line) {
  if (!consume(line, "0x")) consume(line, "0X");
  const auto value = consume_number(line, 16);
  const std::size_t blanks = line.find_first_not_of(" \t");
  if (blanks == 0 || blanks == std::string_view::npos) return std::nullopt;
  line.remove_prefix(blanks);
  return value;
}

/// Reads from the last line to the first, so that each address is named once however often its code was replaced.
std::map<std::uint64_t, std::string_view> find_names(std::string_view text, std::span<const std::uint64_t> addresses) {
  std::map<std::uint64_t, std::string_view> pending;
  std::map<std::uint64_t, std::string_view> named;
  for (const std::uint64_t address : addresses) pending[address];
  while (!text.empty() && !pending.empty()) {
    const std::size_t line_start = text.rfind('\n') + 1;
    std::string_view line = llvm::StringRef(text.substr(line_start)).trim(" \t\r");
    text = text.substr(0, line_start == 0 ? 0 : line_start - 1);
    const auto start = consume_field(line);
    const auto size = consume_field(line);
    if (!start || !size) continue;
    for (auto entry = pending.lower_bound(*start); entry != pending.end() && entry->first - *start < *size;) {
      named[entry->first] = line.substr(0, longest_symbol);
      entry = pending.erase(entry);
    }
  }
  return named;
}

std::optional<MappedFile> open_map(const std::filesystem::path& path, std::uint64_t started_unix_ns,
                                   std::string& cause) {
  // File times come from a coarser clock than the process's start does.
  constexpr std::uint64_t slack_ns = 1'000'000'000;
  constexpr std::size_t largest_size = 1 << 30;
  auto file = map_file(path, &cause);
  if (!file) return std::nullopt;
  if (file->modified_ns + slack_ns < started_unix_ns) {
    cause = "was left by an earlier process";
  } else if (file->bytes.size() > largest_size) {
    cause = "is larger than 1 GiB";
  } else if (geteuid() != 0 && file->owner != 0 && file->owner != geteuid()) {
    cause = "belongs to another user";
  } else {
    return file;
  }
  return std::nullopt;
}

}  // namespace

std::vector<InlineChain> resolve_from_perf_map(const std::filesystem::path& path, std::uint64_t started_unix_ns,
                                               std::span<const std::uint64_t> addresses,
                                               std::vector<std::string>& warnings) {
  constexpr std::uint64_t page_size = 4096;
  std::string cause;
  const auto file = open_map(path, started_unix_ns, cause);
  const auto names = find_names(file ? file->bytes : "", addresses);

  std::vector<InlineChain> chains;
  bool any_nameless = false;
  for (const std::uint64_t address : addresses) {
    const auto found = names.find(address);
    if (found == names.end()) {
      // Nothing says where such a function starts, so its page stands for it.
      chains.push_back({nameless_frame("[jit]", address / page_size * page_size)});
      any_nameless = true;
      continue;
    }
    SourceFrame frame;
    frame.name = frame.full_name = found->second;
    chains.push_back({frame});
  }
  if (any_nameless && file) {
    warnings.push_back(fmt::format("Some generated code has no names, because {} does not list it.", path.native()));
  } else if (any_nameless) {
    warnings.push_back(
        fmt::format("Generated code has no names, because {} {}. Have the JIT write that file (node --perf-basic-prof, "
                    "python -X perf, java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit).",
                    path.native(), cause));
  }
  return chains;
}

}  // namespace profrt::symbolize
