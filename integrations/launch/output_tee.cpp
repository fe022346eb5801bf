#include "integrations/launch/output_tee.h"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/eventfd.h>

#include <array>
#include <csignal>
#include <utility>

namespace profrt::launch {
namespace {

bool write_out(int destination, std::string_view bytes) {
  while (!bytes.empty()) {
    // Another process may have made a shared stdout non-blocking.
    pollfd room{destination, POLLOUT, 0};
    poll(&room, 1, -1);
    const ssize_t written = write(destination, bytes.data(), bytes.size());
    if (written < 0 && errno != EAGAIN) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

}  // namespace

OutputTee::OutputTee(int destination, std::function<void(std::string_view)> on_output)
    : destination_(destination),
      on_output_(std::move(on_output)),
      stop_(checked(eventfd(0, EFD_CLOEXEC), "cannot make an event")) {
  int out = -1;
  int in = -1;
  termios modes{};
  winsize size{};
  const bool is_terminal = tcgetattr(destination, &modes) == 0 && ioctl(destination, TIOCGWINSZ, &size) == 0;
  // The real terminal translates line ends.
  modes.c_oflag = 0;
  if (!is_terminal || openpty(&out, &in, nullptr, &modes, &size) != 0) {
    std::array<int, 2> ends{};
    checked(pipe(ends.data()), "cannot make a pipe");
    out = ends[0];
    in = ends[1];
  }
  out_.emplace(out);
  in_.emplace(in);
  for (const int end : {out, in}) fcntl(end, F_SETFD, FD_CLOEXEC);
  fcntl(out, F_SETFL, O_NONBLOCK);

  // Signals are for the main thread, which relays them.
  sigset_t all{};
  sigset_t earlier{};
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &earlier);
  thread_ = std::thread([this] { pass_on(); });
  pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
}

OutputTee::~OutputTee() {
  eventfd_write(stop_.number(), 1);
  thread_.join();
}

void OutputTee::pass_on() {
  std::array<char, 1 << 16> block{};
  // More than a pipe or a terminal can have waiting.
  for (std::size_t left_after_stop = 2 << 20; left_after_stop >= block.size();) {
    std::array<pollfd, 2> events{{{out_->number(), POLLIN, 0}, {stop_.number(), POLLIN, 0}}};
    poll(events.data(), events.size(), -1);
    const bool is_stopping = events[1].revents != 0;
    const ssize_t size = read(out_->number(), block.data(), block.size());
    if (size <= 0) {
      if (is_stopping || errno != EAGAIN) break;
      continue;
    }
    const std::string_view bytes(block.data(), size);
    on_output_(bytes);
    if (!write_out(destination_, bytes)) break;
    if (is_stopping) left_after_stop -= bytes.size();
  }
  // If nobody reads any more, the child finds that out as it would have.
  out_.reset();
}

}  // namespace profrt::launch
