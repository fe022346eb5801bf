#include "symbolize/worker_protocol.h"

#include <type_traits>

namespace profrt::symbolize {
namespace {

/// Visits each field in one order, for writing and for reading. `move(data, size)` copies its bytes out or in.
template <typename Move, typename T>
void transfer(Move& move, T& value) {
  const auto fields = [&](auto&... each) { (transfer(move, each), ...); };
  if constexpr (std::is_scalar_v<T>) {
    move(reinterpret_cast<char*>(&value), sizeof value);
  } else if constexpr (std::is_same_v<T, SourceFrame>) {
    auto& [name, full_name, file, line, function_file, function_line, language, inlined, nameless, owner, role,
           candidates, is_prebuilt] = value;
    fields(name, full_name, file, line, function_file, function_line, language, inlined, nameless, owner, role,
           candidates.first, candidates.last, is_prebuilt);
  } else if constexpr (std::is_same_v<T, Symbolication>) {
    auto& [chains, warnings, lacks_symbols, lacks_binary, built_unix_ns, code_address, code_size, code_file_offset] =
        value;
    fields(chains, warnings, lacks_symbols, lacks_binary, built_unix_ns, code_address, code_size, code_file_offset);
  } else {
    std::size_t size = value.size();
    fields(size);
    value.resize(size);
    if constexpr (std::is_same_v<T, std::string>) {
      move(value.data(), size);
    } else {
      for (auto& element : value) fields(element);
    }
  }
}

}  // namespace

std::string encode(Symbolication result) {
  std::string bytes;
  auto write = [&](const char* data, std::size_t size) { bytes.append(data, size); };
  transfer(write, result);
  return bytes;
}

Symbolication decode(std::string_view bytes) {
  Symbolication result;
  auto read = [&](char* data, std::size_t size) { bytes.remove_prefix(bytes.copy(data, size)); };
  transfer(read, result);
  return result;
}

}  // namespace profrt::symbolize
