#include "symbolize/disassembly.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "symbolize/cpu/decoder.h"
#include "symbolize/debug/locator.h"
#include "symbolize/demangle.h"
#include "symbolize/elf/bytes.h"
#include "symbolize/elf/data_in_code.h"
#include "symbolize/elf/export_list.h"
#include "symbolize/elf/function_finder.h"
#include "symbolize/isolation.h"

namespace profrt::symbolize {
namespace {

constexpr std::uint64_t longest_function = 1 << 20;

/// In place of a listing.
constexpr std::string_view no_decoder = "no decoder";

class Disassembler {
 public:
  Disassembler(const ModuleFiles& files, const SymbolTable& symbols, Decoder decoder)
      : binary_(files.binary), functions_(files.binary, symbols), data_(files.all()), decoder_(std::move(decoder)) {}

  /// A line for each instruction, with its address and its end first, and then an empty line. Returns where it ends.
  std::uint64_t list(std::uint64_t inside, std::string& out) {
    const std::uint64_t start = functions_.find(inside).start;
    std::uint64_t address = start;
    while (address - start < longest_function && !binary_.bytes_at(address).empty() &&
           (address <= inside || functions_.find(address).start == start)) {
      const DecodedInstruction instruction = decode({binary_.bytes_at(address), address});
      out += fmt::format("{} {} {}\n", address, address + instruction.size, text_of(instruction, start));
      address += instruction.size;
    }
    out += '\n';
    return address;
  }

 private:
  [[nodiscard]] DecodedInstruction decode(Code code) const {
    const auto word = data_.contains(code.address) ? read_at<std::uint32_t>(code.bytes, 0) : std::nullopt;
    return word ? DecodedInstruction{sizeof *word, ".word", fmt::format("{:#010x}", *word)} : decoder_.decode(code);
  }

  std::string text_of(const DecodedInstruction& instruction, std::uint64_t function) {
    const std::string& mnemonic = instruction.mnemonic;
    std::string operands = instruction.operands;
    if (instruction.branch_target) {
      const Function target = functions_.find(*instruction.branch_target);
      if (target.start != function && !target.symbol.empty()) operands += " <" + demangle(target.symbol).name + ">";
      std::ranges::replace(operands, '\n', ' ');
    }
    return operands.empty() ? mnemonic : fmt::format("{:7} {}", mnemonic, operands);
  }

  const ElfFile& binary_;
  FunctionFinder functions_;
  DataInCode data_;
  Decoder decoder_;
};

/// Empty if the file is not to be had.
std::string listing_of(const ModuleIdentity& module, const Options& options, std::span<const std::uint64_t> addresses) {
  allow_cpu_time(std::chrono::minutes(5));
  std::vector<std::string> warnings;
  Locator locator(options, Network::allowed, warnings);
  auto binary = locator.find_binary(module);
  if (!binary || is_export_list(*binary)) return "";
  auto decoder = Decoder::of(binary->header().e_machine);
  if (!decoder) return std::string(no_decoder);
  const ModuleFiles files = locator.add_debug_files(std::move(*binary), module.path);
  const SymbolTable symbols(files.all());
  Disassembler disassembler(files, symbols, std::move(*decoder));
  std::string listing;
  std::uint64_t end = 0;
  for (const std::uint64_t address : addresses) {
    if (address >= end) end = disassembler.list(address, listing);
  }
  return listing;
}

}  // namespace

Disassembly disassemble(const ModuleIdentity& module, const Options& options,
                        std::span<const std::uint64_t> addresses) {
  IsolatedWorker worker([&](std::string_view) { return listing_of(module, options, addresses); });
  std::istringstream lines(worker.ask("list").value_or(""));
  Disassembly result;
  std::vector<Instruction> function;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream fields(line);
    if (Instruction instruction;
        std::getline(fields >> instruction.address >> instruction.end >> std::ws, instruction.text)) {
      function.push_back(std::move(instruction));
    } else if (!function.empty()) {
      result.functions.push_back(std::exchange(function, {}));
    }
  }
  if (lines.str() == no_decoder) {
    result.problem = fmt::format(
        "Its instructions are not shown: the LLVM that profrt was built with cannot read those of {}. Build profrt "
        "with "
        "an LLVM that has the X86 and AArch64 targets.",
        module.path);
  } else if (result.functions.empty()) {
    result.problem = fmt::format(
        "Its instructions are not shown: {} is no longer the file that ran, or cannot be read. Record again, or pass "
        "--debug-dir with a folder that holds that build, or --sysroot with the root of another machine's files.",
        module.path);
  }
  return result;
}

}  // namespace profrt::symbolize
