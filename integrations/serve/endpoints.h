#pragma once

#include <mutex>

#include "integrations/serve/http_server.h"
#include "integrations/serve/live_folder.h"

namespace profrt::serve {

/// Go's /debug/pprof/ protocol, and the page. Any thread may call it.
class Endpoints {
 public:
  /// Source text is only for a server that other machines cannot reach.
  Endpoints(LiveFolder& folder, bool is_private) : folder_(folder), is_private_(is_private) {}

  [[nodiscard]] HttpResponse answer(const HttpRequest& request);

  /// For the moments between requests.
  void tend();

 private:
  [[nodiscard]] HttpResponse route(const HttpRequest& request);
  [[nodiscard]] HttpResponse time_profile(const HttpRequest& request, model::Metric metric);
  [[nodiscard]] HttpResponse heap_profile(const HttpRequest& request, model::Metric metric);
  [[nodiscard]] HttpResponse page(const HttpRequest& request);
  /// Reports are made one at a time, so that the server takes one core from the program at most.
  [[nodiscard]] std::unique_lock<std::timed_mutex> take_turn();

  LiveFolder& folder_;
  bool is_private_;
  std::timed_mutex turn_;
};

}  // namespace profrt::serve
