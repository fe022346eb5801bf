// Waits in calls that no handler restarts, while it is sent signals that it ignores by default, then ones that it has
// told the kernel to ignore, and last a SIGBUS that it blocks. A thread that blocks every signal sleeps
// throughout, and then works.
// Right result: each wait goes on until there is something to read, and the old thread's work is sampled.

#include "tests/hosts/host.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>

static int channel[2], alarm_clock[2], urgent_sender;
static pthread_t waiter;

NOINLINE void hot_ignored_signals(double seconds) { work(seconds); }

/// Signal 0 stands for urgent data on a socket, for which the kernel sends SIGURG.
static void* pester(void* argument) {
  const int signal = (int)(intptr_t)argument;
  change_mask(SIG_BLOCK, every_signal());
  for (int i = 0; i < 4; i++) {
    usleep(500);
    if (signal == 0) CHECK(send(urgent_sender, "!", 1, MSG_OOB) == 1);
    CHECK((i % 2 ? pthread_kill(waiter, signal) : kill(getpid(), signal)) == 0);
  }
  usleep(500);
  CHECK(write(channel[1], "x", 1) == 1);
  return NULL;
}

static void wait_while_sent(int signal) {
  const int poller = epoll_create1(0);
  struct epoll_event event = {.events = EPOLLIN};
  CHECK(epoll_ctl(poller, EPOLL_CTL_ADD, channel[0], &event) == 0);
  for (int way = 0; way < 2; way++) {
    const pthread_t thread = start_thread(pester, (void*)(intptr_t)signal);
    const int ready = way ? epoll_wait(poller, &event, 1, -1) : poll(&(struct pollfd){channel[0], POLLIN, 0}, 1, -1);
    if (ready != 1) FAIL("signal %d interrupted a wait", signal);
    CHECK(read(channel[0], &(char){0}, 1) == 1);
    join_thread(thread);
  }
  close(poller);
}

static void own_a_socket(void) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  urgent_sender = socket(AF_INET, SOCK_STREAM, 0);
  CHECK(bind(listener, (void*)&address, size) == 0 && listen(listener, 1) == 0);
  CHECK(getsockname(listener, (void*)&address, &size) == 0 && connect(urgent_sender, (void*)&address, size) == 0);
  CHECK(fcntl(accept(listener, NULL, NULL), F_SETOWN, getpid()) == 0);
}

static void* sleep_and_work(void* unused) {
  change_mask(SIG_BLOCK, every_signal());
  CHECK(write(channel[1], "x", 1) == 1 && poll(&(struct pollfd){alarm_clock[0], POLLIN, 0}, 1, -1) == 1);
  hot_ignored_signals(WORK_SECONDS * 0.9);
  expect_nothing_pending();
  return unused;
}

int main(void) {
  CHECK(pipe(channel) == 0 && pipe(alarm_clock) == 0);
  waiter = pthread_self();
  const pthread_t sleeper = start_thread(sleep_and_work, NULL);
  CHECK(read(channel[0], &(char){0}, 1) == 1);
  own_a_socket();

  const int by_default[] = {0, SIGURG, SIGWINCH, SIGCHLD};
  for (size_t i = 0; i < COUNT(by_default); i++) wait_while_sent(by_default[i]);
  const int on_request[] = {SAMPLE_SIGNAL, NEXT_SAMPLE_SIGNAL, SIGPWR};
  for (size_t i = 0; i < COUNT(on_request); i++) {
    handle(on_request[i], SIG_IGN, 0);
    wait_while_sent(on_request[i]);
  }
  for (size_t i = 0; i < COUNT(by_default); i++) wait_while_sent(by_default[i]);

  CHECK(write(alarm_clock[1], "x", 1) == 1);
  join_thread(sleeper);
  change_mask(SIG_BLOCK, only(SIGBUS));
  wait_while_sent(SIGBUS);
  hot_ignored_signals(WORK_SECONDS * 0.1);
  say_ok();
}
