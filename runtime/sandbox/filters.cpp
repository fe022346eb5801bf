#include "runtime/sandbox/filters.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>

#include "runtime/arch/system_interface.h"
#include "runtime/libc/process.h"

namespace profrt::sandbox {
namespace {

constexpr std::size_t most_copies = 63;
/// The last bit's program stays empty, and so forbids everything.
constexpr FilterSet forbids_everything = FilterSet{1} << most_copies;
/// Twice the longest filter. Every host carries this room, and most filters take a few hundred.
constexpr std::size_t most_instructions = 2 * BPF_MAXINSNS;

struct Copies {
  std::array<Program, most_copies + 1> programs{};
  std::array<sock_filter, most_instructions> instructions{};
  std::atomic<std::size_t> program_count{0};
  std::atomic<std::size_t> instruction_count{0};
  std::atomic<FilterSet> complete{0};
};

struct ThreadFilters {
  FilterSet own = 0;
  FilterSet borrowers = 0;
  FilterSet not_yet = 0;
  std::int32_t borrower_pid = 0;
  bool is_known = false;
};

constinit Copies copies;
constinit std::atomic<FilterSet> of_all_threads{0};
constinit std::atomic<FilterSet> of_any_thread{0};
[[PROFRT_SIGNAL_SAFE_TLS]] constinit thread_local ThreadFilters this_thread;

bool is_same(const sock_filter& one, const sock_filter& other) noexcept {
  return std::bit_cast<std::uint64_t>(one) == std::bit_cast<std::uint64_t>(other);
}

Answer meaning_of(std::uint32_t result) noexcept {
  switch (result & ~SECCOMP_RET_DATA) {
    case SECCOMP_RET_ALLOW:
    case SECCOMP_RET_LOG:
      return Answer::allows;
    case SECCOMP_RET_ERRNO:
      return Answer::refuses;
    case SECCOMP_RET_KILL:
      return Answer::kills_thread;
    default:
      return Answer::harms;
  }
}

bool check_call(const os::SystemCall& call) noexcept {
  const FilterSet filters = filters_of_this_thread();
  if (this_thread.borrowers != 0 && allows(filters, {SYS_getpid}) &&
      arch::syscall(SYS_getpid) != this_thread.borrower_pid) {
    forget_borrower();
    return allows(filters_of_this_thread(), call);
  }
  return allows(filters, call);
}

}  // namespace

FilterSet copy_filter(Program program) noexcept {
  // A host may well install one filter in each of its threads.
  for (FilterSet rest = copies.complete.load(); rest != 0; rest &= rest - 1) {
    if (std::ranges::equal(copies.programs[std::countr_zero(rest)], program, is_same)) return rest & -rest;
  }
  const std::size_t index = copies.program_count.fetch_add(1);
  const std::size_t first = copies.instruction_count.fetch_add(program.size());
  if (index >= most_copies || first + program.size() > most_instructions) return forbids_everything;
  std::ranges::copy(program, copies.instructions.begin() + first);
  copies.programs[index] = {copies.instructions.data() + first, program.size()};
  copies.complete |= FilterSet{1} << index;
  return FilterSet{1} << index;
}

FilterSet strict_mode() noexcept {
  static constexpr sock_filter program[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_read, 4, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_write, 3, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigreturn, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  return copy_filter(program);
}

Answer answer_to(FilterSet filters, const os::SystemCall& call) noexcept {
  // A filter that looks at the caller's address asks which library that lies in, so any of ours will do.
  const auto place = reinterpret_cast<std::uintptr_t>(&answer_to);
  seccomp_data data{static_cast<int>(call.number), arch::audit_architecture, place, {}};
  std::ranges::copy(call.arguments, data.args);
  Answer answer = Answer::allows;
  for (; filters != 0; filters &= filters - 1)
    answer = std::min(answer, meaning_of(run_filter(copies.programs[std::countr_zero(filters)], data)));
  return answer;
}

FilterSet filters_of_this_thread() noexcept {
  const std::optional<FilterSet> own = this_thread.is_known ? std::optional(this_thread.own) : std::nullopt;
  return (filters_of_thread(own) | this_thread.borrowers) & ~this_thread.not_yet;
}

FilterSet filters_of_thread(std::optional<FilterSet> own) noexcept {
  return of_all_threads | (own ? *own : of_any_thread.load());
}

void inherit_filters(FilterSet filters) noexcept {
  this_thread.own |= filters;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  this_thread.is_known = true;
}

Restriction::Restriction(FilterSet filter, Reach reach) noexcept : new_to_caller_(filter & ~filters_of_this_thread()) {
  if (reach == Reach::borrowed_thread && this_thread.borrowers == 0) {
    this_thread.borrower_pid = static_cast<std::int32_t>(os::syscall(SYS_getpid));
  }
  FilterSet& of_thread = reach == Reach::borrowed_thread ? this_thread.borrowers : this_thread.own;
  new_to_thread_ = filter & ~of_thread;
  of_thread |= filter;
  if (reach != Reach::borrowed_thread) new_to_any_ = filter & ~of_any_thread.fetch_or(filter);
  if (reach == Reach::all_threads) {
    // The others get the caller's earlier filters too.
    const FilterSet all = filters_of_this_thread();
    new_to_all_ = all & ~of_all_threads.fetch_or(all);
  }
  os::call_check = check_call;
}

void Restriction::run_before_it_applies(void (*work)() noexcept) const noexcept {
  this_thread.not_yet = new_to_caller_;
  work();
  this_thread.not_yet = 0;
}

void Restriction::undo() const noexcept {
  of_all_threads &= ~new_to_all_;
  of_any_thread &= ~new_to_any_;
  ((this_thread.borrowers & new_to_thread_) != 0 ? this_thread.borrowers : this_thread.own) &= ~new_to_thread_;
}

bool is_borrowed_thread() noexcept { return this_thread.borrowers != 0; }

void forget_borrower() noexcept { this_thread.borrowers = 0; }

}  // namespace profrt::sandbox
