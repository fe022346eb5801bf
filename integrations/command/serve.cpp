#include <csignal>

#include "integrations/command/commands.h"
#include "integrations/launch/failure.h"
#include "integrations/serve/endpoints.h"

namespace profrt::command {

int serve(const ServeOptions& options) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(options.folder, error);
  if (exists(status) && !is_directory(status))
    throw launch::Failure(fmt::format("{} is no folder. Name the program's PROFRT_OUT.", options.folder));
  symbolize::Options symbols;
  if (!options.debug_dirs.empty()) symbols.debug_dirs.emplace(options.debug_dirs.begin(), options.debug_dirs.end());
  symbols.sysroot = symbolize::Sysroot(options.sysroot);
  serve::LiveFolder folder(options.folder, symbols);
  serve::HttpServer server(options.address);
  serve::Endpoints endpoints(folder, server.is_on_loopback());

  sigset_t endings{};
  for (const int signal : {SIGINT, SIGTERM}) sigaddset(&endings, signal);
  pthread_sigmask(SIG_BLOCK, &endings, nullptr);
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  launch::note(fmt::format("serving {} at {}/", options.folder, server.url()));
  // A sidecar may start before its program.
  if (!exists(status)) launch::note(fmt::format("{} does not exist yet.", options.folder));
  server.run(std::bind_front(&serve::Endpoints::answer, &endpoints), [&] {
    endpoints.tend();
    const timespec moment{0, 250'000'000};
    return sigtimedwait(&endings, nullptr, &moment) < 0;
  });
  return 0;
}

}  // namespace profrt::command
