#include "symbolize/disassembly.h"

#include <fmt/format.h>
#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>
#include <sstream>
#include <utility>

#include "symbolize/debug/locator.h"
#include "symbolize/demangle.h"
#include "symbolize/elf/export_list.h"
#include "symbolize/elf/function_finder.h"
#include "symbolize/isolation.h"

namespace profrt::symbolize {
namespace {

constexpr std::uint64_t longest_function = 1 << 20;

class Disassembler {
 public:
  Disassembler(const ElfFile& binary, const SymbolTable& symbols) : binary_(binary), functions_(binary, symbols) {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86Disassembler();
    context_.reset(LLVMCreateDisasm("x86_64-unknown-linux-gnu", nullptr, 0, nullptr, nullptr));
  }

  /// A line for each instruction, with its address and its end first, and then an empty line. Returns where it ends.
  std::uint64_t list(std::uint64_t inside, std::string& out) {
    const std::uint64_t start = functions_.find(inside).start;
    std::uint64_t address = start;
    while (address - start < longest_function && !binary_.bytes_at(address).empty() &&
           (address <= inside || functions_.find(address).start == start)) {
      std::string bytes(binary_.bytes_at(address).substr(0, 16));
      std::array<char, 256> text{};
      const std::size_t size = LLVMDisasmInstruction(context_.get(), reinterpret_cast<std::uint8_t*>(bytes.data()),
                                                     bytes.size(), address, text.data(), text.size());
      const std::uint64_t end = address + std::max<std::size_t>(size, 1);
      out += fmt::format("{} {} {}\n", address, end,
                         size != 0 ? with_target(text.data(), end, start) : "(not an instruction)");
      address = end;
    }
    out += '\n';
    return address;
  }

 private:
  /// LLVM gives a branch's distance, which tells a reader nothing.
  std::string with_target(const char* text, std::uint64_t next, std::uint64_t function) {
    std::string mnemonic;
    std::string operands;
    std::istringstream words(text);
    words >> mnemonic;
    for (std::string word; words >> word;) operands += (operands.empty() ? "" : " ") + word;
    std::int64_t distance = 0;
    const auto [end, error] = std::from_chars(operands.data(), operands.data() + operands.size(), distance);
    if ((mnemonic.starts_with('j') || mnemonic.starts_with("call")) && error == std::errc() && *end == '\0') {
      const Function target = functions_.find(next + distance);
      operands = fmt::format("{:x}", next + distance);
      if (target.start != function && !target.symbol.empty()) operands += " <" + demangle(target.symbol).name + ">";
      std::ranges::replace(operands, '\n', ' ');
    }
    return operands.empty() ? mnemonic : fmt::format("{:7} {}", mnemonic, operands);
  }

  const ElfFile& binary_;
  FunctionFinder functions_;
  std::unique_ptr<void, decltype(&LLVMDisasmDispose)> context_{nullptr, LLVMDisasmDispose};
};

/// Empty if the file is not to be had.
std::string listing_of(const ModuleIdentity& module, const Options& options, std::span<const std::uint64_t> addresses) {
  allow_cpu_time(std::chrono::minutes(5));
  std::vector<std::string> warnings;
  Locator locator(options, Network::allowed, warnings);
  auto binary = locator.find_binary(module);
  if (!binary || is_export_list(*binary) || binary->header().e_machine != EM_X86_64) return "";
  const ModuleFiles files = locator.add_debug_files(std::move(*binary), module.path);
  const SymbolTable symbols(files.all());
  Disassembler disassembler(files.binary, symbols);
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
  if (result.functions.empty()) {
    result.problem = fmt::format(
        "Its instructions are not shown: {} is no longer the file that ran, or cannot be read. Record again, or pass "
        "--debug-dir with a folder that holds that build.",
        module.path);
  }
  return result;
}

}  // namespace profrt::symbolize
