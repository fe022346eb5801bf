// The stepper for aarch64, where a program cannot ask for a trap after each instruction. So a handler of SIGTRAP is the
// processor. It carries out by itself the instructions that depend on where they are, and runs each of the others from
// a copy that has a breakpoint after it. It decodes them without the runtime's help, which is what is under test.

#include "tests/unit/runtime/stepper.h"

#include <sys/mman.h>
#include <sys/syscall.h>

#include <cstring>
#include <utility>

#include "tests/unit/runtime/oracle.h"

extern "C" {
void call_stepped(void (*function)(const void*), const void* argument);
void enter_stepped_handler(int, siginfo_t*, void*);
extern const char stepping_begins[];
extern const char stepping_ends[];
}

namespace profrt::tests {
namespace {

constexpr unsigned lr = 30;
constexpr std::uint32_t breakpoint = 0xd4200000;

void (*stepped_handler)();

std::int64_t signed_field(std::uint32_t bits, int low, int count) {
  return static_cast<std::int32_t>(bits << (32 - low - count)) >> (32 - count);
}

bool holds(unsigned condition, std::uint64_t state) {
  const bool n = (state >> 31 & 1) != 0, z = (state >> 30 & 1) != 0, c = (state >> 29 & 1) != 0,
             v = (state >> 28 & 1) != 0;
  const std::array outcomes{z, c, n, v, c && !z, n == v, n == v && !z, true};
  return condition >= 14 || outcomes[condition / 2] != (condition % 2 != 0);
}

/// One copy of each distinct instruction, since an emulator is slow to take in new code.
class Copies {
 public:
  std::uintptr_t of(std::uint32_t bits) {
    std::size_t place = bits * 0x9e3779b1U >> 16;
    while (words_[2 * place + 1] != 0 && words_[2 * place] != bits) place = (place + 1) % count;
    std::uint32_t* const copy = &words_[2 * place];
    if (copy[1] == 0) {
      copy[0] = bits;
      copy[1] = breakpoint;
      __builtin___clear_cache(reinterpret_cast<char*>(copy), reinterpret_cast<char*>(copy + 2));
    }
    return reinterpret_cast<std::uintptr_t>(copy);
  }

 private:
  static constexpr std::size_t count = 1 << 16;
  std::uint32_t* words_ = static_cast<std::uint32_t*>(
      mmap(nullptr, count * 8, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
};

class Stepper {
 public:
  Stepper(Unwinder& unwinder, const Addresses& outer) : oracle(unwinder, outer) {}

  void on_trap(mcontext_t& context) {
    if (context.pc == reinterpret_cast<std::uintptr_t>(stepping_begins)) {
      oracle.chain.push_back({context.regs[lr], 0});
      next_ = context.pc + 4;
    } else if (context.pc == reinterpret_cast<std::uintptr_t>(enter_stepped_handler)) {
      enter_handler(context);
    }
    for (context.pc = next_; context.pc != reinterpret_cast<std::uintptr_t>(stepping_ends); context.pc = next_) {
      if (context.pc != reinterpret_cast<std::uintptr_t>(stepping_begins) + 4) oracle.check(context);
      const auto bits = os::peek<std::uint32_t>(context.pc);
      next_ = context.pc + 4;
      if (carry_out(bits, context)) continue;
      if (bits == 0xd4000001 && context.regs[8] == SYS_rt_sigreturn) leave_handler(context);
      context.pc = copies_.of(bits);
      return;
    }
  }

  Oracle oracle;

 private:
  static mcontext_t& interrupted(const mcontext_t& context) {
    return reinterpret_cast<ucontext_t*>(context.sp + sizeof(siginfo_t))->uc_mcontext;
  }

  /// The signal came just after a copy had run.
  void enter_handler(const mcontext_t& context) {
    interrupted(context).pc = next_;
    oracle.chain.push_back({next_, 0});
    oracle.chain.push_back({context.regs[lr], 0});
    next_ = reinterpret_cast<std::uintptr_t>(stepped_handler);
  }

  void leave_handler(const mcontext_t& context) {
    next_ = std::exchange(interrupted(context).pc, copies_.of(breakpoint));
    oracle.chain.pop_back();
  }

  void call(std::uintptr_t target, mcontext_t& context) {
    oracle.chain.push_back({context.regs[lr] = next_, 0});
    next_ = target;
  }

  /// False if a copy can do it.
  bool carry_out(std::uint32_t bits, mcontext_t& context) {
    const unsigned first = bits & 31;
    const unsigned second = bits >> 5 & 31;
    const auto value = [&](unsigned number) -> std::uint64_t { return number == 31 ? 0 : context.regs[number]; };
    const std::uintptr_t nearby = context.pc + 4 * signed_field(bits, 5, 19);
    const bool is_negated = (bits >> 24 & 1) != 0;
    if ((bits & 0x7c000000) == 0x14000000) {  // b, bl
      const std::uintptr_t target = context.pc + 4 * signed_field(bits, 0, 26);
      bits >> 31 != 0 ? call(target, context) : void(next_ = target);
    } else if ((bits & 0xff000000) == 0x54000000) {  // b.cond
      if (holds(bits & 15, context.pstate)) next_ = nearby;
    } else if ((bits & 0x7e000000) == 0x34000000) {  // cbz, cbnz
      if (((bits >> 31 != 0 ? value(first) : value(first) & UINT32_MAX) != 0) == is_negated) next_ = nearby;
    } else if ((bits & 0x7e000000) == 0x36000000) {  // tbz, tbnz
      const unsigned bit = (bits >> 31) << 5 | (bits >> 19 & 31);
      if (((value(first) >> bit & 1) != 0) == is_negated) next_ = context.pc + 4 * signed_field(bits, 5, 14);
    } else if ((bits & 0xfe000000) == 0xd6000000) {  // br, blr, ret, and those that authenticate
      const std::uintptr_t target = context.regs[second == 31 ? lr : second] << 16 >> 16;
      if ((bits >> 21 & 3) == 1) return call(target, context), true;
      if (target == oracle.chain.back().pc) oracle.chain.pop_back();
      next_ = target;
    } else if ((bits & 0x1f000000) == 0x10000000) {  // adr, adrp
      const std::int64_t distance = 4 * signed_field(bits, 5, 19) + (bits >> 29 & 3);
      context.regs[first] = bits >> 31 != 0 ? ((context.pc >> 12) + distance) << 12 : context.pc + distance;
    } else if ((bits & 0xff000000) == 0x58000000) {  // ldr of a literal
      context.regs[first] = os::peek(nearby);
    } else if ((bits & 0x3fe00000) == 0x08000000) {  // stxr, which would always fail after a trap
      const std::uint64_t stored = value(first);
      std::memcpy(reinterpret_cast<void*>(second == 31 ? context.sp : value(second)), &stored, 1U << (bits >> 30));
      context.regs[bits >> 16 & 31] = 0;
    } else {
      return false;
    }
    return true;
  }

  Copies copies_;
  std::uintptr_t next_ = 0;
};

Stepper* stepper = nullptr;

void on_trap(int, siginfo_t*, void* context) { stepper->on_trap(static_cast<ucontext_t*>(context)->uc_mcontext); }

}  // namespace

[[gnu::noinline]] Tally step_through(Unwinder& unwinder, const std::function<void()>& work) {
  handle_traps(on_trap);
  const auto owned = std::make_unique<Stepper>(unwinder, callers_by_libc());
  stepper = owned.get();
  call_stepped([](const void* function) { (*static_cast<const std::function<void()>*>(function))(); }, &work);
  stepper = nullptr;
  return owned->oracle.finish();
}

void step_into_handler(int signal, void (*handler)()) {
  stepped_handler = handler;
  handle(signal, enter_stepped_handler);
}

}  // namespace profrt::tests
