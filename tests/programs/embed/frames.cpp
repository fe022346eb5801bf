// An interpreter's frames, fibers and generated code. The argument names a scenario.
#include <profrt.h>
#include <setjmp.h>
#include <sys/mman.h>

#include <string>

#include "burn.h"

HOT(hot_first)
HOT(hot_second)
HOT(hot_third)

static const profrt_function outer = {"script.outer", "script.txt", 3};
static const profrt_function middle = {"script.middle", "script.txt", 7};
static const profrt_function inner = {"script.inner", nullptr, 0};

[[gnu::noipa]] static void interpret(const profrt_function& function, void (*body)()) {
  profrt_frame frame;
  profrt_frame_push(&frame, &function);
  body();
  profrt_frame_pop(&frame);
}

[[gnu::noipa]] static void builtin() {
  interpret(inner, hot_first);
  hot_second();
  STAY();
}

static void interleaved() {
  interpret(outer, builtin);
  hot_third();
}

/// As a bytecode machine does: one native frame, and calls that live elsewhere.
[[gnu::noipa]] static void flat() {
  static profrt_frame frames[3];
  profrt_frame_push(&frames[0], &outer);
  profrt_frame_push(&frames[1], &middle);
  profrt_frame_push(&frames[2], &inner);
  hot_first();
  profrt_frame_pop(&frames[1]);
  hot_second();
  profrt_frame_pop(&frames[0]);
  hot_third();
  STAY();
}

static void started_late() {
  interpret(outer, [] {
    CHECK(profrt_start(nullptr, nullptr) == 0);
    hot_first();
  });
}

[[gnu::noipa]] static void hot_waiting() {
  const timespec nap = {0, 300'000'000};
  CHECK(nanosleep(&nap, nullptr) == 0);
}

[[gnu::noipa]] static void hot_allocating() {
  static char arena[2][64 << 10];
  for (char* block : arena) profrt_heap_alloc(block, sizeof arena[0]);
  profrt_heap_free(arena[0]);
}

static void other_modes() {
  CHECK(profrt_start("wall", "wall") == 0);
  interpret(outer, hot_waiting);
  profrt_stop();
  CHECK(profrt_start("heap", "heap") == 0);
  interpret(inner, hot_allocating);
  profrt_stop();
}

static jmp_buf landing;

static void jumping() {
  static profrt_frame frame;
  profrt_frame_push(&frame, &middle);
  if (setjmp(landing) == 0) interpret(inner, [] { interpret(inner, [] { longjmp(landing, 1); }); });
  profrt_frame_pop(&frame);
  hot_first();
}

static void throwing() {
  profrt_frame frame;
  profrt_frame_push(&frame, &middle);
  try {
    interpret(inner, [] { interpret(inner, [] { throw 1; }); });
  } catch (int) {
    // The frames that were left behind are overwritten meanwhile.
    hot_second();
  }
  profrt_frame_pop(&frame);
  hot_first();
}

static void unwinding() {
  interpret(outer, jumping);
  interpret(outer, throwing);
}

static int levels_left = 50000;

/// Walks this deep are dear, so the sampler takes few.
static void stay_at_bottom() {
  for (int round = 0; round < 15; ++round) hot_first();
}

static void deep() { interpret(inner, --levels_left > 0 ? deep : stay_at_bottom); }

/// A frame that is pushed twice, one with no function, and one whose function has been unmapped.
static void misuse() {
  void* const page = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const std::string long_name(5000, 'x');
  const profrt_function verbose = {long_name.c_str(), nullptr, 0};
  interpret(verbose, hot_first);
  profrt_frame frames[3];
  profrt_frame_push(&frames[0], nullptr);
  profrt_frame_push(&frames[1], static_cast<const profrt_function*>(page));
  hot_second();
  profrt_frame_push(&frames[2], &inner);
  profrt_frame_push(&frames[2], &inner);
  hot_third();
  profrt_frame_pop(&frames[0]);
}

/// Saves the callee-saved registers, stores the stack pointer in `*from`, and resumes the stack at `to`.
extern "C" void switch_stacks(void** from, void* to);
asm(R"(
    .text
    .type switch_stacks, @function
switch_stacks:
    .irp name, rbp, rbx, r12, r13, r14, r15
    push %\name
    .endr
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    .irp name, r15, r14, r13, r12, rbx, rbp
    pop %\name
    .endr
    ret
    .size switch_stacks, . - switch_stacks
)");

struct Fiber {
  profrt_fiber profile;
  void* sp;
};
static Fiber* running;
static void* scheduler_sp;

static void yield() {
  profrt_fiber_switch(nullptr);
  switch_stacks(&running->sp, scheduler_sp);
}

[[gnu::noipa]] static void work_in_turns() {
  for (;; yield()) burn(10);
}

[[gnu::noipa]] static void first_fiber() {
  interpret(middle, work_in_turns);
  STAY();
}

[[gnu::noipa]] static void second_fiber() {
  interpret(inner, work_in_turns);
  STAY();
}

[[gnu::noipa]] static void schedule() {
  constexpr size_t size = 64 << 10;
  Fiber fibers[2];
  for (Fiber& fiber : fibers) {
    auto* const stack = static_cast<char*>(aligned_alloc(16, size));
    // The entry's return address is junk, as on a reused stack.
    memset(stack, 0x5a, size);
    void** const entry = reinterpret_cast<void**>(stack + size) - 2;
    *entry = reinterpret_cast<void*>(&fiber == fibers ? first_fiber : second_fiber);
    fiber.sp = entry - 6;
    profrt_fiber_init(&fiber.profile, stack, size);
  }
  for (int turn = 0; turn < 20; ++turn) {
    running = &fibers[turn % 2];
    profrt_fiber_switch(&running->profile);
    switch_stacks(&scheduler_sp, running->sp);
    burn(5);
  }
  running = nullptr;
}

static void fibers() { interpret(outer, schedule); }

[[gnu::noipa]] static void renamed_code() {
  // push rbp; mov rbp, rsp; call rdi; pop rbp; ret
  const unsigned char bytes[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3};
  void* const page = mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const auto code = reinterpret_cast<void (*)(void (*)())>(memcpy(page, bytes, sizeof bytes));
  // Both rounds have the same addresses on the stack.
  for (volatile int round = 0; round < 2; round = round + 1) {
    profrt_name_code(page, sizeof bytes, ("version " + std::to_string(round + 1)).c_str());
    code(hot_first);
  }
  profrt_stop();
  CHECK(profrt_start(nullptr, "later") == 0);
  code(hot_second);
  STAY();
}

int main(int, char** arguments) {
  const scenario scenarios[] = {{"interleaved", interleaved},
                                {"flat", flat},
                                {"started_late", started_late},
                                {"other_modes", other_modes},
                                {"unwinding", unwinding},
                                {"deep", deep},
                                {"misuse", misuse},
                                {"fibers", fibers},
                                {"renamed_code", renamed_code},
                                {}};
  return run_scenario(scenarios, arguments[1]);
}
