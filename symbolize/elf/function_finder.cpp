#include "symbolize/elf/function_finder.h"

#include "symbolize/demanglers/clone_suffix.h"
#include "symbolize/elf/bytes.h"
#include "symbolize/elf/inferred_names.h"
#include "symbolize/elf/x86_64.h"

namespace profrt::symbolize {

Function FunctionFinder::find(std::uint64_t address, std::string_view wanted) {
  if (const Section* const section = file_.code_section_at(address); section != nullptr && is_plt(*section)) {
    if (!plt_) plt_.emplace(file_, symbols_);
    const PltStub stub = plt_->stub_at(*section, address);
    return {stub.start, stub.target, true};
  }
  if (const Symbol* const symbol = symbols_.covering(address)) return named(symbol->address, address, wanted);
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
  return {start, best == nullptr ? std::string_view{} : best->name()};
}

Function FunctionFinder::with_unwind_data(const CodeRange& range, std::uint64_t address, std::string_view wanted) {
  const Function function = named(range.start, address, wanted);
  if (!function.symbol.empty()) return function;

  // A signal trampoline's unwind data starts one byte early, so that a return address less one still finds it.
  if (x86_64::is_signal_return({file_.bytes_at(range.start + 1)})) return {range.start + 1, "__restore_rt"};

  if (!inferred_names_) inferred_names_ = find_inferred_names(file_, symbols_);
  const auto inferred = inferred_names_->find(range.start);
  return inferred == inferred_names_->end() ? function : Function{range.start, inferred->second};
}

/// All that is known is the gap between the neighbours, which is taken as one function.
Function FunctionFinder::without_unwind_data(std::uint64_t address, std::string_view wanted) const {
  const Section* const section = file_.code_section_at(address);
  const CodeRange* const before = ranges_->preceding(address);
  const std::uint64_t gap = std::max(
      {section == nullptr ? 0 : section->header.sh_addr, before == nullptr ? 0 : before->end, symbols_.reach(address)});
  const bool is_code = section != nullptr || (file_.sections().empty() && !file_.bytes_at(address).empty());
  if (!is_code || gap == 0) return {address, {}};

  // A label with no size lasts until the next one only if the table lists every function.
  if (const auto labels = symbols_.preceding(address); !labels.empty() && labels.front().address == gap) {
    return symbols_.is_full() || address == gap ? named(gap, address, wanted) : Function{gap, {}};
  }
  if (file_.header().e_machine != EM_X86_64) return {gap, {}};
  return {std::min(address, gap + x86_64::padding_size({slice(file_.bytes_at(gap), 0, 4096), gap})), {}};
}

}  // namespace profrt::symbolize
