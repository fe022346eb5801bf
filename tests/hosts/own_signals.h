#pragma once

// For hosts that handle signals of their own, and count them.

#include "tests/hosts/host.h"

#include <semaphore.h>
#include <stdatomic.h>

static sem_t received;
static atomic_int expected_signal, is_finished;

static void on_own_signal(int signal, siginfo_t* info, void* context) {
  if (context == NULL || atomic_exchange(&expected_signal, 0) != signal || info->si_pid != getpid()) {
    FAIL("got signal %d with code %d, which nobody sent", signal, info->si_code);
  }
  sem_post(&received);
}

static inline void own(int signal) {
  const struct sigaction action = {.sa_sigaction = on_own_signal, .sa_flags = SA_SIGINFO};
  CHECK(sigaction(signal, &action, NULL) == 0);
}

static inline void send_and_await(pthread_t thread, int signal) {
  expected_signal = signal;
  CHECK(pthread_kill(thread, signal) == 0);
  struct timespec limit = {time(NULL) + 10, 0};
  while (sem_timedwait(&received, &limit) != 0) {
    if (errno != EINTR) FAIL("signal %d was lost", signal);
  }
}

/// Sends the signals in turn to a thread that runs `busy`, which must return once `is_finished`, and to this one.
static inline void exchange_signals(void* (*busy)(void*), const int* signals, size_t count) {
  CHECK(sem_init(&received, 0, 0) == 0);
  const pthread_t thread = start_thread(busy, NULL);
  for (size_t i = 0; i < count || process_seconds() < WORK_SECONDS; i++) {
    send_and_await(thread, signals[i % count]);
    send_and_await(pthread_self(), signals[i % count]);
    usleep(50);
  }
  is_finished = 1;
  join_thread(thread);
}
