#include <doctest/doctest.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <random>
#include <thread>
#include <vector>

#include "runtime/arch/system_interface.h"
#include "runtime/sandbox/calls.h"
#include "runtime/sandbox/filters.h"
#include "runtime/sandbox/probe.h"

namespace profrt::sandbox {
namespace {

using Rules = std::vector<sock_filter>;

sock_filter step(unsigned code, std::uint32_t value = 0, unsigned if_so = 0, unsigned if_not = 0) {
  return {static_cast<std::uint16_t>(code), static_cast<std::uint8_t>(if_so), static_cast<std::uint8_t>(if_not), value};
}

/// Filters cannot be taken back, in the kernel or in our notes.
template <typename Test>
bool holds_in_a_child(Test test) {
  const pid_t child = fork();
  if (child == 0) _exit(test() ? 0 : 1);
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

bool give_to_kernel(Rules rules) {
  const sock_fprog program{static_cast<std::uint16_t>(rules.size()), rules.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

Rules answering(long number, std::uint32_t action) {
  return {step(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)), step(BPF_JMP | BPF_JEQ, number, 0, 1),
          step(BPF_RET, action), step(BPF_RET, SECCOMP_RET_ALLOW)};
}

/// Fails getppid with an error number that it works out from the arguments, by every kind of instruction.
Rules random_rules(std::mt19937& random) {
  Rules rules = {step(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)), step(BPF_JMP | BPF_JEQ, SYS_getppid, 1, 0),
                 step(BPF_RET, SECCOMP_RET_ALLOW), step(BPF_ST, 0), step(BPF_STX, 1)};
  const auto pick = [&](std::initializer_list<unsigned> codes) { return codes.begin()[random() % codes.size()]; };
  for (unsigned left = 40; left > 0; --left) {
    const unsigned source = pick({BPF_K, BPF_X});
    const auto value = static_cast<std::uint32_t>(random() >> random() % 32);
    const auto distance = [&] { return static_cast<unsigned>(random() % std::min(left, 4U)); };
    const sock_filter choices[] = {
        step(BPF_LD | BPF_W | BPF_ABS, pick({offsetof(seccomp_data, arch), 16, 20, 24, 36, 48, 60})),
        step(pick({BPF_LD | BPF_IMM, BPF_LDX | BPF_IMM, BPF_LD | BPF_W | BPF_LEN, BPF_LDX | BPF_W | BPF_LEN}), value),
        step(pick({BPF_LD | BPF_MEM, BPF_LDX | BPF_MEM, BPF_ST, BPF_STX}), value % 2),
        step(pick({BPF_MISC | BPF_TAX, BPF_MISC | BPF_TXA, BPF_ALU | BPF_NEG})),
        step(BPF_ALU | source | pick({BPF_ADD, BPF_SUB, BPF_MUL, BPF_XOR}), value),
        step(BPF_ALU | source | pick({BPF_AND, BPF_OR, BPF_LSH, BPF_RSH}), value % 32),
        step(BPF_ALU | BPF_K | BPF_DIV, value % 9 + 1),
        step(BPF_JMP | source | pick({BPF_JEQ, BPF_JGT, BPF_JGE, BPF_JSET}), value, distance(), distance()),
        step(BPF_JMP | BPF_JA, distance()),
    };
    rules.push_back(choices[random() % std::size(choices)]);
  }
  rules.insert(rules.end(), {step(BPF_ALU | BPF_MUL, 0x9e3779b1), step(BPF_ALU | BPF_RSH, 20),
                             step(BPF_ALU | BPF_OR, SECCOMP_RET_ERRNO), step(BPF_RET | BPF_A)});
  return rules;
}

TEST_CASE("a filter gives the answer that the kernel gets from it") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    CHECK(holds_in_a_child([&] {
      std::mt19937 random(seed);
      const Rules rules = random_rules(random);
      bool agrees = give_to_kernel(rules);
      for (int turn = 0; turn < 50; ++turn) {
        seccomp_data call{SYS_getppid, arch::audit_architecture, 0, {}};
        for (auto& argument : call.args) argument = std::uint64_t{random()} << random() % 33;
        const auto& words = call.args;
        const long result = arch::syscall(SYS_getppid, words[0], words[1], words[2], words[3], words[4], words[5]);
        agrees &= run_filter(rules, call) == (SECCOMP_RET_ERRNO | -result);
      }
      return agrees;
    }));
  }
}

TEST_CASE("a program that the kernel would reject forbids the call") {
  const sock_filter allow = step(BPF_RET, SECCOMP_RET_ALLOW);
  for (const sock_filter wrong : {step(BPF_LD | BPF_W | BPF_ABS, 64), step(BPF_LD | BPF_MEM, 16), step(BPF_ST, 16),
                                  step(BPF_ALU | BPF_DIV | BPF_X), step(BPF_JMP | BPF_JA, ~0U), step(BPF_ALU | 0xf0)}) {
    CHECK(run_filter(Rules{wrong, allow}, {}) == SECCOMP_RET_KILL);
  }
  CHECK(run_filter({}, {}) == SECCOMP_RET_KILL);
}

TEST_CASE("only a call that is allowed or logged is made") {
  for (const std::uint32_t action : {SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_KILL_THREAD, SECCOMP_RET_TRAP,
                                     SECCOMP_RET_ERRNO, SECCOMP_RET_USER_NOTIF, SECCOMP_RET_TRACE, SECCOMP_RET_LOG}) {
    CAPTURE(action);
    CHECK(holds_in_a_child([&] {
      const Restriction restriction(copy_filter(answering(SYS_getppid, action | 5)), Reach::this_thread);
      return os::syscall(SYS_getppid) == (action == SECCOMP_RET_LOG ? getppid() : -EPERM) &&
             os::syscall(SYS_getpid) > 0;
    }));
  }
}

bool is_allowed_in_a_thread(long number, std::optional<FilterSet> inherited) {
  bool is_allowed = false;
  std::thread([&] {
    if (inherited) inherit_filters(*inherited);
    is_allowed = os::may_call(number);
  }).join();
  return is_allowed;
}

TEST_CASE("a filter binds its thread, that thread's heirs and threads of unknown descent") {
  CHECK(holds_in_a_child([] {
    inherit_filters(0);
    const Restriction restriction(copy_filter(answering(SYS_getppid, SECCOMP_RET_KILL)), Reach::this_thread);
    return is_allowed_in_a_thread(SYS_getppid, 0) && !is_allowed_in_a_thread(SYS_getppid, filters_of_this_thread()) &&
           !is_allowed_in_a_thread(SYS_getppid, std::nullopt);
  }));
}

TEST_CASE("a filter for all threads brings the earlier ones along, unless the kernel refuses it") {
  CHECK(holds_in_a_child([] {
    inherit_filters(0);
    const Restriction first(copy_filter(answering(SYS_getppid, SECCOMP_RET_KILL)), Reach::this_thread);
    const Restriction second(copy_filter(answering(SYS_getuid, SECCOMP_RET_KILL)), Reach::all_threads);
    const bool binds_others = !is_allowed_in_a_thread(SYS_getppid, 0) && !is_allowed_in_a_thread(SYS_getuid, 0);
    second.undo();
    return binds_others && is_allowed_in_a_thread(SYS_getppid, 0) && os::may_call(SYS_getuid) &&
           !os::may_call(SYS_getppid);
  }));
}

TEST_CASE("copies of one filter take no room, and a filter that finds none forbids everything") {
  CHECK(holds_in_a_child([] {
    const auto spares_others = [](long number) {
      return allows(copy_filter(answering(number, SECCOMP_RET_KILL)), {SYS_getpid});
    };
    bool has_room = true;
    for (int turn = 0; turn < 1000; ++turn) has_room &= spares_others(1000);
    for (long number = 1001; number < 1100; ++number) (void)spares_others(number);
    return has_room && spares_others(1000) && !spares_others(2000);
  }));
}

TEST_CASE("probing finds whichever of the runtime's calls an inherited filter forbids") {
  for (const long number : {SYS_ftruncate, SYS_timer_create, SYS_prctl, SYS_madvise, SYS_rt_sigreturn, SYS_gettid}) {
    for (const std::uint32_t action : {SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_TRAP}) {
      CAPTURE(number);
      CHECK(holds_in_a_child([&] {
        if (!give_to_kernel(answering(number, action))) return false;
        probe_inherited_filters();
        return !os::may_call(number) && std::ranges::all_of(runtime_calls, [&](const RuntimeCall& call) {
          // The machine that runs this test may refuse these itself.
          if (call.number == SYS_perf_event_open || call.number == SYS_unshare) return true;
          return allows(filters_of_this_thread(), call.harmless()) == (call.number != number);
        });
      }));
    }
  }
}

TEST_CASE("probing tells a call's uses apart by their arguments") {
  CHECK(holds_in_a_child([] {
    const bool is_installed = give_to_kernel(
        {step(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)), step(BPF_JMP | BPF_JEQ, SYS_openat, 0, 3),
         step(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])), step(BPF_JMP | BPF_JSET, O_CREAT, 0, 1),
         step(BPF_RET, SECCOMP_RET_KILL_PROCESS), step(BPF_RET, SECCOMP_RET_ALLOW)});
    probe_inherited_filters();
    return is_installed && os::may_call(SYS_openat, AT_FDCWD, "", O_RDWR) &&
           !os::may_call(SYS_openat, AT_FDCWD, "", O_RDWR | O_CREAT);
  }));
}

}  // namespace
}  // namespace profrt::sandbox
