#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <string>

namespace profrt::serve {

struct HttpRequest {
  std::string path;
  std::map<std::string, std::string> query;
  /// Sleeps. False if the client has left first, or the server is ending.
  std::function<bool(std::chrono::nanoseconds)> wait;
};

struct HttpResponse {
  unsigned status = 200;
  std::string type;
  std::string body;
  std::map<std::string, std::string> headers = {};
};

/// As Go's handlers refuse: `go tool pprof` shows the reason.
[[nodiscard]] HttpResponse refusal(unsigned status, const std::string& reason);

/// Answers GET requests, each on a thread of its own, within limits on their number, size and time. On loopback it
/// refuses a request for any other host, which is how a web page would reach it through DNS.
class HttpServer {
 public:
  using Handler = std::function<HttpResponse(const HttpRequest&)>;

  /// Binds HOST:PORT. Throws launch::Failure.
  explicit HttpServer(const std::string& address);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  [[nodiscard]] const std::string& url() const { return url_; }
  [[nodiscard]] bool is_on_loopback() const { return is_on_loopback_; }

  /// Serves until `goes_on`, which should take a moment, returns false.
  void run(Handler handler, const std::function<bool()>& goes_on);

 private:
  using Clock = std::chrono::steady_clock;
  friend struct Callbacks;

  void set_deadline(int socket, Clock::time_point deadline);
  void cut_off(Clock::time_point now);

  int listener_ = -1;
  std::string url_;
  bool is_on_loopback_ = false;
  Handler handler_;
  std::mutex mutex_;                            ///< Guards the rest.
  std::map<int, Clock::time_point> deadlines_;  ///< By socket.
  unsigned requests_ = 0;
};

}  // namespace profrt::serve
