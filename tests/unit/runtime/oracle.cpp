#include "tests/unit/runtime/oracle.h"

#include <fmt/format.h>

namespace profrt::tests {

Oracle::Oracle(Unwinder& unwinder, const Addresses& outer) : unwinder_(unwinder) {
  chain.reserve(1 << 16);
  for (auto pc = outer.rbegin(); pc != outer.rend(); ++pc) chain.push_back({*pc, UINTPTR_MAX});
}

void Oracle::check(const mcontext_t& context) {
  unwinder_.walk(trace_, context);

  const std::span<const unwind::CodeAddress> frames = trace_.frames();
  const auto truth = [&](std::size_t frame) {
    return frame == 0 ? arch::pc_of(context) : chain[chain.size() - frame].pc;
  };
  std::size_t same = 0;
  while (same < frames.size() && same <= chain.size() && frames[same].address() == truth(same)) ++same;
  const bool is_whole = trace_.end() == format::WalkEnd::root;
  const bool is_wrong = same == 0 || same < frames.size() || (is_whole && same <= chain.size());
  ++(is_wrong ? tally_.wrong : is_whole ? tally_.right : tally_.incomplete);
  if (is_wrong || !is_whole) note({truth(same != 0 ? same - 1 : 0), is_wrong});
  if (trace_.kept() != 0) ++tally_.reusing;
}

Tally Oracle::finish() {
  std::ranges::sort(misses_, std::greater(), &Miss::count);
  for (const Miss& miss : std::span(misses_).first(12)) {
    if (miss.count == 0) break;
    tally_.examples +=
        fmt::format("\n{} {} after {}", miss.count, miss.is_wrong ? "wrong" : "incomplete", describe(miss.pc));
  }
  return tally_;
}

void Oracle::note(Miss miss) {
  const auto known = std::ranges::find_if(misses_, [&](const Miss& other) {
    return other.count == 0 || (other.pc / 64 == miss.pc / 64 && other.is_wrong == miss.is_wrong);
  });
  if (known == misses_.end()) return;
  if (known->count == 0) *known = miss;
  ++known->count;
}

void handle(int signal, void (*handler)(int, siginfo_t*, void*), int flags) {
  struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | flags;
  sigaction(signal, &action, nullptr);
}

void handle_traps(void (*on_trap)(int, siginfo_t*, void*)) {
  static std::array<char, 1 << 18> handler_stack;
  const stack_t stack{handler_stack.data(), 0, handler_stack.size()};
  sigaltstack(&stack, nullptr);
  handle(SIGTRAP, on_trap, SA_ONSTACK);
}

}  // namespace profrt::tests
