#include "symbolize/elf/function_finder.h"

#include "symbolize/demanglers/clone_suffix.h"
#include "symbolize/elf/bytes.h"
#include "symbolize/elf/inferred_names.h"
#include "symbolize/elf/veneer_names.h"

namespace profrt::symbolize {

Function FunctionFinder::find(std::uint64_t address, std::string_view wanted) {
  if (const auto stub = plt_stub_at(address)) return *stub;
  if (const Symbol* const symbol = symbols_.covering(address)) return named(symbol->address, address, wanted);
  // A handler returns to the start of the trampoline, and callers are looked up one byte before where they go on.
  if (const auto trampoline = signal_return_at(address + 1)) return *trampoline;
  if (!ranges_) ranges_.emplace(file_);
  const CodeRange* const range = ranges_->covering(address);
  return range != nullptr ? with_unwind_data(*range, address, wanted) : without_unwind_data(address, wanted);
}

std::string_view FunctionFinder::distinguishing_file(const Function& function) {
  for (const Symbol& symbol : symbols_.starting_at(function.start)) {
    if (*symbol.source_file == '\0' || symbol.name() != function.symbol) continue;
    if (!duplicate_names_) duplicate_names_.emplace(symbols_);
    return duplicate_names_->file_of(symbol);
  }
  return {};
}

bool FunctionFinder::follows_atomic_count(std::uint64_t address) const {
  if (cpu_ == nullptr) return false;
  const std::uint64_t first = address - atomic_count_reach;
  const Code around{slice(file_.bytes_at(first), 0, 2 * atomic_count_reach), first};
  if (cpu_->follows_atomic_count(around, address)) return true;
  if (cpu_->call_target == nullptr) return false;

  // With -moutline-atomics, the default, a helper picks the instructions that this processor has.
  const auto is_in_helper = [&](std::uint64_t place) {
    const Symbol* const symbol = symbols_.covering(place);
    return symbol != nullptr && symbol->name().starts_with("__aarch64_ldadd4_");
  };
  constexpr std::uint64_t call_size = 4;
  if (address % call_size != 0) return false;
  const auto called = cpu_->call_target({file_.bytes_at(address - call_size), address - call_size});
  return is_in_helper(address) || (called && is_in_helper(*called));
}

std::optional<Function> FunctionFinder::plt_stub_at(std::uint64_t address) {
  const Section* const section = file_.code_section_at(address);
  if (section == nullptr || !is_plt(*section)) return std::nullopt;
  if (!plt_) plt_.emplace(file_, symbols_);
  const PltStub stub = plt_->stub_at(*section, address);
  return Function{stub.start, stub.target, Stub::plt};
}

std::optional<Function> FunctionFinder::signal_return_at(std::uint64_t start) const {
  if (cpu_ == nullptr || !cpu_->is_signal_return({file_.bytes_at(start), start})) return std::nullopt;
  const Function function = named(start, start, {});
  return function.symbol.empty() ? Function{start, cpu_->signal_return_name} : function;
}

std::optional<Function> FunctionFinder::unnamed_veneer_at(Code gap, std::uint64_t address) {
  const auto veneer = cpu_ != nullptr && cpu_->veneer_at != nullptr ? cpu_->veneer_at(gap, address) : std::nullopt;
  if (!veneer) return std::nullopt;
  const Function target = plt_stub_at(veneer->target).value_or(named(veneer->target, veneer->target, {}));
  return Function{veneer->start, target.symbol, Stub::veneer};
}

/// Chooses among the symbols at `start` that do not end before `address`.
Function FunctionFinder::named(std::uint64_t start, std::uint64_t address, std::string_view wanted) const {
  const Symbol* best = nullptr;
  const Symbol* match = nullptr;
  for (const Symbol& symbol : symbols_.starting_at(start)) {
    if (symbol.size != 0 && symbol.end() <= address) continue;
    // With no size it may be a marker that happens to stand before a function.
    const bool as_sure = best != nullptr && (symbol.size != 0) == (best->size != 0);
    if (best == nullptr || (as_sure ? is_preferred(symbol, *best) : symbol.size != 0)) best = &symbol;
    if (without_clone_suffixes(symbol.name()) == wanted) match = &symbol;
  }
  if (match != nullptr && !is_more_public(*best, *match)) best = match;
  if (best == nullptr) return {start, {}};
  if (cpu_ != nullptr && cpu_->veneer_at != nullptr && best->binding == STB_LOCAL) {
    if (const std::string_view target = veneer_target(best->text); !target.empty())
      return {start, target, Stub::veneer};
  }
  return {start, best->name()};
}

Function FunctionFinder::with_unwind_data(const CodeRange& range, std::uint64_t address, std::string_view wanted) {
  const Function function = named(range.start, address, wanted);
  if (!function.symbol.empty()) return function;

  // A signal trampoline's unwind data starts one byte early, so that a return address less one still finds it.
  if (const auto trampoline = signal_return_at(range.start + 1)) return *trampoline;

  if (!inferred_names_) inferred_names_ = find_inferred_names(file_, symbols_);
  const auto inferred = inferred_names_->find(range.start);
  return inferred == inferred_names_->end() ? function : Function{range.start, inferred->second};
}

/// All that is known is the gap between the neighbours, which is taken as one function.
Function FunctionFinder::without_unwind_data(std::uint64_t address, std::string_view wanted) {
  const Section* const section = file_.code_section_at(address);
  const CodeRange* const before = ranges_->preceding(address);
  const std::uint64_t gap = std::max(
      {section == nullptr ? 0 : section->header.sh_addr, before == nullptr ? 0 : before->end, symbols_.reach(address)});
  const bool is_code = section != nullptr || (file_.sections().empty() && !file_.bytes_at(address).empty());
  if (!is_code || gap == 0) return {address, {}};

  if (const auto veneer = unnamed_veneer_at({file_.bytes_at(gap), gap}, address)) return *veneer;

  // A label with no size lasts until the next one only if the table lists every function.
  if (const auto labels = symbols_.preceding(address); !labels.empty() && labels.front().address == gap) {
    const Function label = named(gap, address, wanted);
    // musl's assembly gives these no size. They lie side by side, and the last is the longest.
    constexpr std::uint64_t size_of_musls_memset = 196;
    const bool is_musls = (label.symbol == "memcpy" || label.symbol == "memmove" || label.symbol == "memset") &&
                          address - gap < size_of_musls_memset;
    return symbols_.is_full() || address == gap || is_musls ? label : Function{gap, {}};
  }
  if (cpu_ == nullptr) return {gap, {}};
  return {std::min(address, gap + cpu_->padding_size({slice(file_.bytes_at(gap), 0, 4096), gap})), {}};
}

}  // namespace profrt::symbolize
