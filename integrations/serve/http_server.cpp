#include "integrations/serve/http_server.h"

#include <arpa/inet.h>
#include <microhttpd.h>
#include <netdb.h>
#include <poll.h>
#include <re2/re2.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

#include "integrations/launch/failure.h"

namespace profrt::serve {
namespace {

using namespace std::chrono_literals;
using launch::Failure;

constexpr unsigned most_connections = 256;
constexpr unsigned most_requests = 32;
constexpr std::size_t most_request_bytes = 16 << 10;
constexpr auto time_to_ask = 5s;
constexpr auto time_to_take_answer = 30s;

bool is_loopback_name(const std::string& host) {
  static const RE2 loopback(R"((?i)(localhost|127\.\d+\.\d+\.\d+|\[::1\])(:\d+)?)");
  return RE2::FullMatch(host, loopback);
}

int listen_at(const std::string& address) {
  std::string given;
  unsigned port = 0;
  if (!RE2::FullMatch(address, R"((?:\[?([^\[\]]*?)\]?:)?(\d{1,5}))", &given, &port) || port > 65'535) {
    throw Failure(fmt::format("--listen takes HOST:PORT, such as 127.0.0.1:6060, not '{}'.", address),
                  launch::usage_status);
  }
  // As in Go, `:6060` is every address. A bare port stays on loopback.
  const std::string host = address.starts_with(':')                ? "0.0.0.0"
                           : given.empty() || given == "localhost" ? "127.0.0.1"
                                                                   : given;
  addrinfo wanted{};
  wanted.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found) != 0)
    throw Failure(fmt::format("--listen needs an IP address, and '{}' is none.", host), launch::usage_status);
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  const int listener = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int yes = 1;
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  if (bind(listener, found->ai_addr, found->ai_addrlen) == 0 && listen(listener, most_connections) == 0)
    return listener;
  throw Failure(fmt::format("cannot listen on {}: {}. Give --listen another address.", address, std::strerror(errno)));
}

std::string address_of(int listener) {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size);
  getnameinfo(reinterpret_cast<sockaddr*>(&address), size, host.data(), host.size(), port.data(), port.size(),
              NI_NUMERICHOST | NI_NUMERICSERV);
  return fmt::format(fmt::runtime(address.ss_family == AF_INET6 ? "[{}]:{}" : "{}:{}"), host.data(), port.data());
}

int socket_of(MHD_Connection* connection) {
  return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

bool wait_while_connected(int socket, std::chrono::nanoseconds length) {
  pollfd hang_up{socket, POLLRDHUP, 0};
  const timespec timeout{length / 1s, (length % 1s).count()};
  return ppoll(&hang_up, 1, &timeout, nullptr) == 0;
}

MHD_Result send(MHD_Connection* connection, HttpResponse answer) {
  answer.headers.insert({{"Content-Type", answer.type},
                         {"X-Content-Type-Options", "nosniff"},
                         {"Cache-Control", "no-store"},
                         {"Connection", "close"}});
  MHD_Response* const response =
      MHD_create_response_from_buffer(answer.body.size(), answer.body.data(), MHD_RESPMEM_MUST_COPY);
  if (response == nullptr) return MHD_NO;
  for (const auto& [name, value] : answer.headers) MHD_add_response_header(response, name.c_str(), value.c_str());
  const MHD_Result result = MHD_queue_response(connection, answer.status, response);
  MHD_destroy_response(response);
  return result;
}

}  // namespace

HttpResponse refusal(unsigned status, const std::string& reason) {
  HttpResponse response{status, "text/plain; charset=utf-8", reason + '\n', {{"X-Go-Pprof", "1"}}};
  if (status == MHD_HTTP_SERVICE_UNAVAILABLE) response.headers.emplace("Retry-After", "5");
  if (status == MHD_HTTP_METHOD_NOT_ALLOWED) response.headers.emplace("Allow", "GET, HEAD");
  return response;
}

struct Callbacks {
  static void on_connection(void* self, MHD_Connection* connection, void** /*state*/,
                            MHD_ConnectionNotificationCode code) {
    HttpServer& server = *static_cast<HttpServer*>(self);
    if (code == MHD_CONNECTION_NOTIFY_STARTED)
      return server.set_deadline(socket_of(connection), HttpServer::Clock::now() + time_to_ask);
    const std::scoped_lock lock(server.mutex_);
    server.deadlines_.erase(socket_of(connection));
  }

  static HttpResponse answer(HttpServer& server, MHD_Connection* connection, const char* path,
                             std::string_view method) {
    const char* const host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host");
    if (server.is_on_loopback_ && host != nullptr && !is_loopback_name(host))
      return refusal(MHD_HTTP_FORBIDDEN,
                     "This server listens on loopback, so the Host must be localhost or 127.0.0.1.");
    if (method != "GET" && method != "HEAD") return refusal(MHD_HTTP_METHOD_NOT_ALLOWED, "Only GET is answered.");

    HttpRequest request{path, {}, std::bind_front(wait_while_connected, socket_of(connection))};
    const auto add = [](void* query, MHD_ValueKind, const char* key, std::size_t key_size, const char* value,
                        std::size_t size) {
      static_cast<decltype(request.query)*>(query)->emplace(std::string_view(key, key_size),
                                                            std::string_view(value, size));
      return MHD_YES;
    };
    MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, add, &request.query);
    std::unique_lock lock(server.mutex_);
    if (server.requests_ == most_requests)
      return refusal(MHD_HTTP_SERVICE_UNAVAILABLE, fmt::format("{} requests are under way. Try again.", most_requests));
    ++server.requests_;
    lock.unlock();
    HttpResponse response;
    try {
      response = server.handler_(request);
    } catch (const std::exception& error) {
      launch::note(error.what());
      response = refusal(MHD_HTTP_INTERNAL_SERVER_ERROR, "The profile could not be made. The server's log says why.");
    }
    lock.lock();
    --server.requests_;
    return response;
  }

  static MHD_Result on_request(void* self, MHD_Connection* connection, const char* path, const char* method,
                               const char* /*version*/, const char* /*upload*/, std::size_t* /*size*/,
                               void** /*state*/) {
    HttpServer& server = *static_cast<HttpServer*>(self);
    // The handler has limits of its own.
    server.set_deadline(socket_of(connection), HttpServer::Clock::time_point::max());
    HttpResponse response = answer(server, connection, path, method);
    server.set_deadline(socket_of(connection), HttpServer::Clock::now() + time_to_take_answer);
    return send(connection, std::move(response));
  }
};

HttpServer::HttpServer(const std::string& address)
    : listener_(listen_at(address)),
      url_("http://" + address_of(listener_)),
      is_on_loopback_(is_loopback_name(address_of(listener_))) {}

HttpServer::~HttpServer() {
  if (listener_ >= 0) close(listener_);
}

void HttpServer::set_deadline(int socket, Clock::time_point deadline) {
  const std::scoped_lock lock(mutex_);
  deadlines_[socket] = deadline;
}

/// The library's own timeout starts anew with each byte.
void HttpServer::cut_off(Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [socket, deadline] : deadlines_) {
    if (deadline <= now) shutdown(socket, SHUT_RDWR);
  }
}

void HttpServer::run(Handler handler, const std::function<bool()>& goes_on) {
  handler_ = std::move(handler);
  MHD_Daemon* const daemon =
      MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, nullptr, nullptr,
                       &Callbacks::on_request, this, MHD_OPTION_LISTEN_SOCKET, listener_, MHD_OPTION_CONNECTION_LIMIT,
                       most_connections, MHD_OPTION_CONNECTION_MEMORY_LIMIT, most_request_bytes,
                       MHD_OPTION_NOTIFY_CONNECTION, &Callbacks::on_connection, this, MHD_OPTION_END);
  if (daemon == nullptr) throw Failure(fmt::format("cannot start the server: {}.", std::strerror(errno)));
  listener_ = -1;
  while (goes_on()) cut_off(Clock::now());
  cut_off(Clock::time_point::max());
  MHD_stop_daemon(daemon);
}

}  // namespace profrt::serve
