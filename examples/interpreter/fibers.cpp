#include "fibers.h"

#include <profrt.h>
#include <ucontext.h>

#include <deque>
#include <exception>
#include <memory>
#include <utility>

namespace tiny::fibers {
namespace {

constexpr std::size_t stack_size = 8 << 20;
constexpr std::ptrdiff_t stack_reserve = 256 << 10;

struct Fiber {
  std::function<void()> task;
  std::unique_ptr<char[]> stack = std::make_unique_for_overwrite<char[]>(stack_size);
  ucontext_t context = {};
  profrt_fiber profile = {};
  bool has_ended = false;
  std::exception_ptr failure;
};

std::deque<std::unique_ptr<Fiber>> ready;
std::unique_ptr<Fiber> running;
ucontext_t scheduler;

void enter() {
  try {
    running->task();
  } catch (...) {
    running->failure = std::current_exception();
  }
  running->has_ended = true;
  yield();
}

}  // namespace

void spawn(std::function<void()> task) {
  Fiber& fiber = *ready.emplace_back(std::make_unique<Fiber>());
  fiber.task = std::move(task);
  getcontext(&fiber.context);
  fiber.context.uc_stack = {fiber.stack.get(), 0, stack_size};
  makecontext(&fiber.context, enter, 0);
  profrt_fiber_init(&fiber.profile, fiber.stack.get(), stack_size);
}

void yield() {
  profrt_fiber_switch(nullptr);
  swapcontext(&running->context, &scheduler);
}

bool is_stack_nearly_full() {
  return static_cast<char*>(__builtin_frame_address(0)) - running->stack.get() < stack_reserve;
}

void run_all() {
  while (!ready.empty()) {
    running = std::move(ready.front());
    ready.pop_front();
    profrt_fiber_switch(&running->profile);
    swapcontext(&scheduler, &running->context);
    if (running->failure) std::rethrow_exception(running->failure);
    if (running->has_ended) {
      profrt_fiber_destroy(&running->profile);
    } else {
      ready.push_back(std::move(running));
    }
  }
}

}  // namespace tiny::fibers
