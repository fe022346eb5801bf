// The stepper for x86-64, which has a trap flag. It follows calls by their effect on the stack alone.

#include "tests/unit/runtime/stepper.h"

#include <utility>

#include "runtime/arch/x86_64/instruction.h"
#include "tests/unit/runtime/oracle.h"

extern "C" {
void call_with_trap_flag(void (*function)(const void*), const void* argument);
void enter_with_trap_flag(int, siginfo_t*, void*);
void (*stepped_handler)();
}

namespace profrt::tests {
namespace {

class Stepper {
 public:
  Stepper(Unwinder& unwinder, const Addresses& outer) : oracle(unwinder, outer), outer_depth_(outer.size()) {}

  void on_step(const mcontext_t& context) {
    follow(context);
    if (oracle.chain.size() >= outer_depth_ + 2) oracle.check(context);
  }

  Oracle oracle;

 private:
  void follow(const mcontext_t& context) {
    std::vector<Oracle::Call>& chain = oracle.chain;
    const std::uintptr_t last_pc = std::exchange(pc_, context.gregs[REG_RIP]);
    const std::uintptr_t last_sp = std::exchange(sp_, context.gregs[REG_RSP]);
    const std::uintptr_t top = os::peek(sp_);
    while (chain.back().slot < sp_) chain.pop_back();

    if (pc_ == reinterpret_cast<std::uintptr_t>(stepped_handler)) {
      const auto* interrupted = reinterpret_cast<const ucontext_t*>(sp_ + 8);
      chain.push_back({static_cast<std::uintptr_t>(interrupted->uc_mcontext.gregs[REG_RIP]), sp_ + 8});
      chain.push_back({top, sp_});
    } else if (sp_ == last_sp - 8 && top > last_pc && top - last_pc <= arch::longest_instruction && top != pc_) {
      // call_with_trap_flag's own return address lies one word above that of its call.
      if (chain.size() == outer_depth_) chain.push_back({os::peek(sp_ + 16), sp_});
      chain.push_back({top, sp_});
    }
  }

  std::size_t outer_depth_;
  std::uintptr_t pc_ = 0;
  std::uintptr_t sp_ = 0;
};

Stepper* stepper = nullptr;

void on_trap(int, siginfo_t*, void* context) { stepper->on_step(static_cast<ucontext_t*>(context)->uc_mcontext); }

}  // namespace

[[gnu::noinline]] Tally step_through(Unwinder& unwinder, const std::function<void()>& work) {
  handle_traps(on_trap);
  const auto owned = std::make_unique<Stepper>(unwinder, callers_by_libc());
  stepper = owned.get();
  call_with_trap_flag([](const void* function) { (*static_cast<const std::function<void()>*>(function))(); }, &work);
  stepper = nullptr;
  return owned->oracle.finish();
}

void step_into_handler(int signal, void (*handler)()) {
  stepped_handler = handler;
  handle(signal, enter_with_trap_flag);
}

}  // namespace profrt::tests
