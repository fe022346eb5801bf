#include "tests/unit/runtime/stepper.h"

#include <fmt/format.h>

#include <array>
#include <csignal>
#include <utility>

#include "runtime/arch/x86_64/instruction.h"

extern "C" {
void call_with_trap_flag(void (*function)(const void*), const void* argument);
void enter_with_trap_flag(int, siginfo_t*, void*);
void (*stepped_handler)();
}

namespace profrt::tests {
namespace {

/// It allocates nothing while it steps, since the work may be inside malloc.
class Oracle {
 public:
  Oracle(Unwinder& unwinder, const Addresses& outer) : unwinder_(unwinder) {
    chain_.reserve(1 << 16);
    for (auto pc = outer.rbegin(); pc != outer.rend(); ++pc) chain_.push_back({*pc, UINTPTR_MAX});
    outer_depth_ = chain_.size();
  }

  void on_step(const mcontext_t& context) {
    follow(context);
    if (chain_.size() < outer_depth_ + 2) return;
    unwinder_.walk(trace_, context);

    const std::span<const unwind::CodeAddress> frames = trace_.frames();
    const auto truth = [&](std::size_t frame) { return frame == 0 ? pc_ : chain_[chain_.size() - frame].pc; };
    std::size_t same = 0;
    while (same < frames.size() && same <= chain_.size() && frames[same].address() == truth(same)) ++same;
    const bool is_whole = trace_.end() == format::WalkEnd::root;
    const bool is_wrong = same == 0 || same < frames.size() || (is_whole && same <= chain_.size());
    ++(is_wrong ? tally_.wrong : is_whole ? tally_.right : tally_.incomplete);
    if (is_wrong || !is_whole) note({truth(same != 0 ? same - 1 : 0), is_wrong});
    if (trace_.kept() != 0) ++tally_.reusing;
  }

  Tally finish() {
    std::ranges::sort(misses_, std::greater(), &Miss::count);
    for (const Miss& miss : std::span(misses_).first(12)) {
      if (miss.count == 0) break;
      tally_.examples +=
          fmt::format("\n{} {} after {}", miss.count, miss.is_wrong ? "wrong" : "incomplete", describe(miss.pc));
    }
    return tally_;
  }

 private:
  struct Call {
    std::uintptr_t pc;
    std::uintptr_t slot;  ///< The call has ended once the stack pointer is above this.
  };
  struct Miss {
    std::uintptr_t pc = 0;
    bool is_wrong = false;
    std::size_t count = 0;
  };

  void follow(const mcontext_t& context) {
    const std::uintptr_t last_pc = std::exchange(pc_, context.gregs[REG_RIP]);
    const std::uintptr_t last_sp = std::exchange(sp_, context.gregs[REG_RSP]);
    const std::uintptr_t top = os::peek(sp_);
    while (chain_.back().slot < sp_) chain_.pop_back();

    if (pc_ == reinterpret_cast<std::uintptr_t>(stepped_handler)) {
      const auto* interrupted = reinterpret_cast<const ucontext_t*>(sp_ + 8);
      chain_.push_back({static_cast<std::uintptr_t>(interrupted->uc_mcontext.gregs[REG_RIP]), sp_ + 8});
      chain_.push_back({top, sp_});
    } else if (sp_ == last_sp - 8 && top > last_pc && top - last_pc <= arch::longest_instruction && top != pc_) {
      // call_with_trap_flag's own return address lies one word above that of its call.
      if (chain_.size() == outer_depth_) chain_.push_back({os::peek(sp_ + 16), sp_});
      chain_.push_back({top, sp_});
    }
  }

  void note(Miss miss) {
    const auto known = std::ranges::find_if(misses_, [&](const Miss& other) {
      return other.count == 0 || (other.pc / 64 == miss.pc / 64 && other.is_wrong == miss.is_wrong);
    });
    if (known == misses_.end()) return;
    if (known->count == 0) *known = miss;
    ++known->count;
  }

  Unwinder& unwinder_;
  unwind::Trace trace_;
  std::vector<Call> chain_;  ///< Outermost first.
  std::size_t outer_depth_ = 0;
  std::uintptr_t pc_ = 0;
  std::uintptr_t sp_ = 0;
  Tally tally_;
  std::array<Miss, 256> misses_;
};

Oracle* oracle = nullptr;

void on_trap(int, siginfo_t*, void* context) { oracle->on_step(static_cast<ucontext_t*>(context)->uc_mcontext); }

void handle(int signal, void (*handler)(int, siginfo_t*, void*), int flags) {
  struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | flags;
  sigaction(signal, &action, nullptr);
}

}  // namespace

[[gnu::noinline]] Tally step_through(Unwinder& unwinder, const std::function<void()>& work) {
  // On a stack of its own the handler leaves stale return addresses where they are, as the sampler's does.
  static std::array<char, 1 << 18> handler_stack;
  const stack_t stack{handler_stack.data(), 0, handler_stack.size()};
  sigaltstack(&stack, nullptr);
  handle(SIGTRAP, on_trap, SA_ONSTACK);

  const auto owned = std::make_unique<Oracle>(unwinder, callers_by_libc());
  oracle = owned.get();
  call_with_trap_flag([](const void* function) { (*static_cast<const std::function<void()>*>(function))(); }, &work);
  oracle = nullptr;
  return owned->finish();
}

void step_into_handler(int signal, void (*handler)()) {
  stepped_handler = handler;
  handle(signal, enter_with_trap_flag, 0);
}

}  // namespace profrt::tests
