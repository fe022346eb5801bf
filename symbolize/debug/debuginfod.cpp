#include "symbolize/debug/debuginfod.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "symbolize/demanglers/malloced.h"
#include "symbolize/folders.h"

namespace profrt::symbolize {
namespace {

template <typename Signature>
Signature* client_function(const char* name) {
  // Loaded on demand: with libcurl and TLS behind it, linking it would slow every report down.
  static void* const library = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_LOCAL);
  return library == nullptr ? nullptr : reinterpret_cast<Signature*>(dlsym(library, name));
}

}  // namespace

std::optional<ElfFile> fetch_from_debuginfod(Artifact artifact, std::string_view build_id,
                                             std::vector<std::string>& warnings) {
  if (build_id.empty() || environment_value("DEBUGINFOD_URLS").find_first_not_of(' ') == std::string_view::npos) {
    return std::nullopt;
  }
  auto* const begin = client_function<void*()>("debuginfod_begin");
  auto* const end = client_function<void(void*)>("debuginfod_end");
  auto* const find = client_function<int(void*, const char*, int, char**)>(
      artifact == Artifact::executable ? "debuginfod_find_executable" : "debuginfod_find_debuginfo");
  void* const client = begin != nullptr && end != nullptr && find != nullptr ? begin() : nullptr;
  if (client == nullptr) {
    warnings.emplace_back(
        "DEBUGINFOD_URLS is set, but libdebuginfod.so.1 could not be loaded, so no debug info was fetched. "
        "Install it (Debian: libdebuginfod1).");
    return std::nullopt;
  }
  char* cached = nullptr;
  const int result = find(client, build_id.data(), static_cast<int>(build_id.size()), &cached);
  end(client);
  if (result < 0) {
    if (result != -ENOENT) {
      warnings.push_back(fmt::format("No debug info came from the servers in DEBUGINFOD_URLS ({}). Check or unset it.",
                                     std::strerror(-result)));
    }
    return std::nullopt;
  }
  close(result);
  auto file = ElfFile::open(take_malloced(cached).value_or(""));
  return file && file->is_whole() && file->build_id() == build_id ? file : std::nullopt;
}

}  // namespace profrt::symbolize
