#include "integrations/serve/endpoints.h"

#include <charconv>
#include <sstream>

#include "integrations/launch/failure.h"
#include "report/model/failure.h"
#include "report/read/ring.h"
#include "report/write/writers.h"

namespace profrt::serve {
namespace {

using namespace std::chrono_literals;
using model::Metric;

constexpr std::string_view prefix = "/debug/pprof/";
constexpr unsigned most_seconds = 600;
constexpr unsigned most_minutes = 60;
constexpr auto longest_turn_wait = 60s;

constexpr const char* index_page = R"(<!doctype html><html lang="en"><title>/debug/pprof/</title><ul>
<li><a href="profile?seconds=30">profile</a>: CPU time of the next seconds
<li><a href="wall?seconds=30">wall</a>: wall-clock time of the next seconds
<li><a href="heap">heap</a>: live memory
<li><a href="allocs">allocs</a>: all allocations so far
<li><a href="../../">The page</a> for the last minutes
</ul></html>
)";

struct Refusal : std::runtime_error {
  Refusal(unsigned code, const std::string& reason) : std::runtime_error(reason), status(code) {}
  unsigned status;
};

std::optional<unsigned> number_in(const HttpRequest& request, const std::string& name, unsigned largest) {
  const auto found = request.query.find(name);
  if (found == request.query.end() || found->second.empty()) return std::nullopt;
  const char* const end = found->second.data() + found->second.size();
  unsigned number = 0;
  if (std::from_chars(found->second.data(), end, number).ptr == end && number >= 1 && number <= largest) return number;
  throw Refusal{400, fmt::format(R"("{}" must be a whole number from 1 to {}.)", name, largest)};
}

void wait(const HttpRequest& request, std::chrono::nanoseconds length) {
  if (!request.wait(length)) throw Refusal{408, "The request ended before its seconds had passed."};
}

HttpResponse pprof_response(const HttpRequest& request, ProfileSum& sum, model::TimeRange range) {
  sum.profile().started_unix_ns = range.from_ns;
  sum.profile().duration_ns = range.to_ns - range.from_ns;
  std::ostringstream out;
  writing::write_pprof(sum.profile(), out, false);
  return {200,
          "application/octet-stream",
          std::move(out).str(),
          {{"Content-Disposition", fmt::format(R"(attachment; filename="{}")", request.path.substr(prefix.size()))}}};
}

}  // namespace

std::unique_lock<std::timed_mutex> Endpoints::take_turn() {
  std::unique_lock turn(turn_, longest_turn_wait);
  if (!turn) throw Refusal{503, "Earlier requests are taking too long. Try again."};
  return turn;
}

HttpResponse Endpoints::time_profile(const HttpRequest& request, Metric metric) {
  const unsigned seconds = number_in(request, "seconds", most_seconds).value_or(30);
  const std::uint64_t start_ns = reading::now_unix_ns();
  const model::TimeRange range{start_ns, start_ns + std::uint64_t{seconds} * 1'000'000'000};
  std::unique_lock turn = take_turn();
  folder_.require(metric);
  turn.unlock();
  const std::chrono::nanoseconds left(range.to_ns - std::min(range.to_ns, reading::now_unix_ns()));
  // A wait is written a moment after it has been seen.
  wait(request, std::min<std::chrono::nanoseconds>(left, seconds * 1s) + (metric == Metric::wall_time ? 200ms : 5ms));
  ProfileSum sum(metric);
  turn = take_turn();
  folder_.add_time(sum, range);
  return pprof_response(request, sum, range);
}

HttpResponse Endpoints::heap_profile(const HttpRequest& request, Metric metric) {
  const std::optional<unsigned> seconds = number_in(request, "seconds", most_seconds);
  ProfileSum sum(metric);
  std::unique_lock turn = take_turn();
  folder_.require(metric);
  const std::uint64_t start_ns = reading::now_unix_ns();
  if (seconds) {
    ProfileSum before(metric);
    folder_.add_heap(before);
    sum.add(before.profile(), ProfileSum::Part::all_negated);
    turn.unlock();
    wait(request, *seconds * 1s);
    turn = take_turn();
  }
  const std::uint64_t end_ns = seconds ? reading::now_unix_ns() : start_ns;
  folder_.add_heap(sum);
  return pprof_response(request, sum, {start_ns, std::max(start_ns, end_ns)});
}

HttpResponse Endpoints::page(const HttpRequest& request) {
  const unsigned minutes = number_in(request, "minutes", most_minutes).value_or(5);
  writing::PageOptions options{.has_source = is_private_};
  if (is_private_) options.command.words = {"profrt-report", absolute(folder_.path()).lexically_normal()};
  try {
    const std::unique_lock turn = take_turn();
    return {200, "text/html; charset=utf-8", folder_.page(std::uint64_t{minutes} * 60'000'000'000, options)};
  } catch (const model::NoSample&) {
    return {200, "text/plain; charset=utf-8",
            fmt::format("No sample was taken in the last {} min. ?minutes={} looks further back.\n", minutes,
                        most_minutes)};
  }
}

HttpResponse Endpoints::route(const HttpRequest& request) {
  if (request.path == "/") return page(request);
  if (request.path + '/' == prefix) return {301, "text/plain", "", {{"Location", "pprof/"}}};
  if (request.path == prefix) return {200, "text/html; charset=utf-8", index_page};
  const std::string name = request.path.starts_with(prefix) ? request.path.substr(prefix.size()) : "";
  const auto debug = request.query.find("debug");
  const bool wants_text = debug != request.query.end() && !debug->second.empty() && debug->second != "0";
  if (name == "profile") return time_profile(request, Metric::cpu_time);
  if (name == "wall") return time_profile(request, Metric::wall_time);
  if (name != "heap" && name != "allocs")
    throw Refusal{404, "Unknown profile. /debug/pprof/ lists those that there are."};
  if (wants_text) throw Refusal{400, R"(There is no text form. Leave out "debug".)"};
  return heap_profile(request, name == "heap" ? Metric::live_bytes : Metric::alloc_bytes);
}

void Endpoints::tend() {
  try {
    if (const std::unique_lock turn{turn_, std::try_to_lock}) folder_.keep_up();
  } catch (const std::exception& problem) {
    launch::note(problem.what());
  }
}

HttpResponse Endpoints::answer(const HttpRequest& request) {
  try {
    return route(request);
  } catch (const Refusal& refused) {
    return refusal(refused.status, refused.what());
  } catch (const NoSuchMode& problem) {
    return refusal(404, problem.what());
  } catch (const model::Failure& problem) {
    // Its words may have a command line in them.
    launch::note(problem.what());
    return refusal(503, "The folder gives no profile yet. The server's log says why.");
  }
}

}  // namespace profrt::serve
