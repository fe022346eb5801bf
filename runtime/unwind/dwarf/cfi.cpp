#include "runtime/unwind/dwarf/cfi.h"

#include <utility>

#include "runtime/unwind/dwarf/expression.h"
#include "runtime/unwind/rule.h"

namespace profrt::unwind {
namespace {

namespace dwarf = arch::dwarf;
using Where = RegisterRule::Kind;

enum Operation : std::uint8_t {
  nop = 0x00,
  set_loc = 0x01,
  advance_loc1 = 0x02,
  advance_loc2 = 0x03,
  advance_loc4 = 0x04,
  offset_extended = 0x05,
  restore_extended = 0x06,
  undefined = 0x07,
  same_value = 0x08,
  in_register = 0x09,
  remember_state = 0x0a,
  restore_state = 0x0b,
  def_cfa = 0x0c,
  def_cfa_register = 0x0d,
  def_cfa_offset = 0x0e,
  def_cfa_expression = 0x0f,
  expression = 0x10,
  offset_extended_sf = 0x11,
  def_cfa_sf = 0x12,
  def_cfa_offset_sf = 0x13,
  val_offset = 0x14,
  val_offset_sf = 0x15,
  val_expression = 0x16,
  gnu_args_size = 0x2e,
  gnu_negative_offset_extended = 0x2f,
  // These carry an operand in their low six bits.
  advance_loc = 0x40,
  offset = 0x80,
  restore = 0xc0,
};

struct RegisterOffset {
  std::uint8_t reg;
  std::int32_t offset;
};

std::optional<RegisterOffset> read_register_offset(ByteReader& code) noexcept {
  const auto reg = static_cast<std::uint8_t>(code.byte() - op::breg0);
  const std::int64_t value = code.sleb();
  if (code.failed() || reg >= dwarf::count || !std::in_range<std::int32_t>(value)) return std::nullopt;
  return RegisterOffset{reg, static_cast<std::int32_t>(value)};
}

/// Recognizes the few expressions that compilers, linkers and common assembly use.
std::optional<CfaRule> simplify_cfa(ByteReader code, std::uintptr_t address) noexcept {
  if (const auto offset = cpu::cfa_offset_in_plt(code.rest(), address))
    return CfaRule{CfaRule::Kind::register_plus_offset, dwarf::sp, *offset};
  const auto base = read_register_offset(code);
  if (!base) return std::nullopt;
  if (code.at_end()) return CfaRule{CfaRule::Kind::register_plus_offset, base->reg, base->offset};
  if (code.byte() != op::deref) return std::nullopt;
  std::uint64_t addend = 0;
  if (!code.at_end()) addend = code.byte() == op::plus_uconst ? code.uleb() : UINT64_MAX;
  if (code.failed() || !code.at_end() || addend > INT32_MAX) return std::nullopt;
  return CfaRule{CfaRule::Kind::loaded, base->reg, base->offset, static_cast<std::int32_t>(addend)};
}

std::optional<RegisterRule> simplify_register(ByteReader code) noexcept {
  const auto base = read_register_offset(code);
  if (!base || !code.at_end()) return std::nullopt;
  return RegisterRule{Where::saved_at_register, base->reg, base->offset};
}

/// The interpreter has checked that it lies within its entry.
ByteReader expression_at(const Row& row, std::int32_t place) noexcept {
  ByteReader reader({row.origin + place, UINTPTR_MAX});
  return reader.take(reader.uleb());
}

/// In a frame that holds SVE vectors, gcc says how far from the stack pointer a register is saved, and does not say it
/// again once that has moved. The distance from the CFA stays true.
std::optional<RegisterRule> pin_to_cfa(const Row& row, ByteReader place) noexcept {
  if (!arch::has_link_register || row.cfa.kind != CfaRule::Kind::expression) return std::nullopt;
  arch::Registers registers;
  registers.set(dwarf::sp, 0);
  CheckedMemory memory;
  const std::optional<std::uintptr_t> cfa =
      evaluate(expression_at(row, row.cfa.addend), std::nullopt, registers, memory);
  const std::optional<std::uintptr_t> slot = cfa ? evaluate(place, cfa, registers, memory) : std::nullopt;
  if (!slot || *cfa - *slot > INT32_MAX) return std::nullopt;
  return RegisterRule{Where::saved_at_cfa, 0, static_cast<std::int32_t>(*slot - *cfa)};
}

/// glibc's table for the resolver of lazy calls leaves out the two words that the PLT has pushed, and so has the return
/// address above the CFA.
void take_in_return_address(Row& row) noexcept {
  RegisterRule& link = row.registers[dwarf::return_address];
  if (row.cfa.kind != CfaRule::Kind::register_plus_offset || link.kind != Where::saved_at_cfa || link.offset != 8)
    return;
  constexpr std::int32_t pushed = 16;
  if (__builtin_add_overflow(row.cfa.offset, pushed, &row.cfa.offset)) return;
  for (RegisterRule& rule : row.registers) {
    if (rule.kind == Where::saved_at_cfa && rule.offset > INT32_MIN + pushed) rule.offset -= pushed;
  }
  if (row.cfa.offset == 0) link = {};
}

class Interpreter {
 public:
  Interpreter(const Fde& fde, std::uintptr_t address) noexcept : fde_(fde), address_(address) {}

  std::optional<Row> run() noexcept {
    row_.origin = fde_.program.position();
    if (!run(fde_.common_program)) return std::nullopt;
    initial_ = row_;
    if (!run(fde_.program)) return std::nullopt;
    if (arch::has_link_register && fde_.return_column != dwarf::return_address) {
      const RegisterRule own = row_.registers[fde_.return_column];
      set(dwarf::return_address, own.kind == Where::same ? RegisterRule{Where::in_register, fde_.return_column} : own);
    }
    if (arch::has_link_register) take_in_return_address(row_);
    return row_;
  }

 private:
  bool run(ByteReader program) noexcept {
    code_ = program;
    location_ = fde_.code.low;
    while (!code_.at_end() && location_ <= address_) execute(code_.byte());
    return !code_.failed();
  }

  std::int32_t narrow(std::uint64_t value) noexcept {
    if (!std::in_range<std::int32_t>(static_cast<std::int64_t>(value))) code_.fail();
    return static_cast<std::int32_t>(value);
  }

  std::int32_t factored(std::uint64_t value) noexcept {
    return narrow(value * static_cast<std::uint64_t>(fde_.data_factor));
  }

  std::uint8_t read_register() noexcept {
    return static_cast<std::uint8_t>(std::min<std::uint64_t>(code_.uleb(), dwarf::count));
  }

  /// Of the expression that comes next, with its length in front.
  std::int32_t expression_place() noexcept { return narrow(code_.position() - row_.origin); }

  /// Vector and other registers play no part in finding the caller.
  void set(unsigned reg, RegisterRule rule) noexcept {
    if (reg < dwarf::count) row_.registers[reg] = rule;
  }

  void reset(unsigned reg) noexcept {
    if (reg < dwarf::count) row_.registers[reg] = initial_.registers[reg];
  }

  void execute(std::uint8_t operation) noexcept {
    const unsigned operand = operation & 0x3f;
    switch (operation >= advance_loc ? operation & 0xc0 : operation) {
      case nop:
        return;
      case advance_loc:
        return advance(operand);
      case advance_loc1:
        return advance(code_.byte());
      case advance_loc2:
        return advance(code_.fixed<std::uint16_t>());
      case advance_loc4:
        return advance(code_.fixed<std::uint32_t>());
      case set_loc:
        location_ = code_.pointer(fde_.pointer_encoding);
        return;
      case offset:
        return set(operand, {Where::saved_at_cfa, 0, factored(code_.uleb())});
      case restore:
        return reset(operand);
      case remember_state:
        if (remembered_count_ == remembered_.size()) return code_.fail();
        remembered_[remembered_count_++] = row_;
        return;
      case restore_state:
        if (remembered_count_ == 0) return code_.fail();
        row_ = remembered_[--remembered_count_];
        return;
      case def_cfa:
      case def_cfa_sf:
      case def_cfa_register:
        row_.cfa.kind = CfaRule::Kind::register_plus_offset;
        row_.cfa.reg = read_register();
        if (operation == def_cfa) row_.cfa.offset = narrow(code_.uleb());
        if (operation == def_cfa_sf) row_.cfa.offset = factored(code_.sleb());
        return;
      case def_cfa_offset:
        // gcc ends the expression for SVE vectors with this alone.
        if (arch::has_link_register && row_.cfa.kind == CfaRule::Kind::expression)
          row_.cfa.kind = CfaRule::Kind::register_plus_offset;
        row_.cfa.offset = narrow(code_.uleb());
        return;
      case def_cfa_offset_sf:
        row_.cfa.offset = factored(code_.sleb());
        return;
      case def_cfa_expression: {
        const CfaRule general{CfaRule::Kind::expression, row_.cfa.reg, row_.cfa.offset, expression_place()};
        row_.cfa = simplify_cfa(code_.take(code_.uleb()), address_).value_or(general);
        return;
      }
      case gnu_args_size:
        code_.uleb();
        return;
      default:
        if (cpu::is_ignorable_cfi_operation(operation)) return;
        return execute_for_register(operation, read_register());
    }
  }

  void advance(std::uint64_t steps) noexcept { location_ += steps * fde_.code_factor; }

  void execute_for_register(std::uint8_t operation, unsigned reg) noexcept {
    switch (operation) {
      case offset_extended:
        return set(reg, {Where::saved_at_cfa, 0, factored(code_.uleb())});
      case offset_extended_sf:
        return set(reg, {Where::saved_at_cfa, 0, factored(code_.sleb())});
      case gnu_negative_offset_extended:
        return set(reg, {Where::saved_at_cfa, 0, factored(-code_.uleb())});
      case val_offset:
        return set(reg, {Where::is_cfa, 0, factored(code_.uleb())});
      case val_offset_sf:
        return set(reg, {Where::is_cfa, 0, factored(code_.sleb())});
      case restore_extended:
        return reset(reg);
      case undefined:
        return set(reg, {Where::undefined});
      case same_value:
        return set(reg, {Where::same});
      case in_register:
        return set(reg, {Where::in_register, read_register()});
      case expression: {
        const RegisterRule general{Where::saved_at_expression, 0, expression_place()};
        const ByteReader place = code_.take(code_.uleb());
        return set(reg, pin_to_cfa(row_, place).value_or(simplify_register(place).value_or(general)));
      }
      case val_expression:
        set(reg, {Where::is_expression, 0, expression_place()});
        code_.take(code_.uleb());
        return;
      default:
        return code_.fail();
    }
  }

  const Fde& fde_;
  std::uintptr_t address_;
  ByteReader code_;
  std::uintptr_t location_ = 0;
  Row row_;
  Row initial_;
  std::array<Row, 4> remembered_;  ///< Compilers nest one deep.
  std::size_t remembered_count_ = 0;
};

std::optional<std::uintptr_t> load(std::optional<std::uintptr_t> base, std::int32_t displacement,
                                   CheckedMemory& memory) noexcept {
  return base ? memory.word(*base + displacement) : std::nullopt;
}

std::optional<std::uintptr_t> cfa_of(const Row& row, const arch::Registers& callee, CheckedMemory& memory) noexcept {
  const CfaRule& rule = row.cfa;
  if (rule.kind == CfaRule::Kind::undefined) return std::nullopt;
  if (rule.kind == CfaRule::Kind::expression)
    return evaluate(expression_at(row, rule.addend), std::nullopt, callee, memory);
  const bool is_loaded = rule.kind == CfaRule::Kind::loaded;
  const auto base = is_loaded ? load(callee.get(rule.reg), rule.offset, memory) : callee.get(rule.reg);
  return base ? std::optional(*base + (is_loaded ? rule.addend : rule.offset)) : std::nullopt;
}

}  // namespace

std::optional<Row> row_at(const Fde& fde, std::uintptr_t address) noexcept { return Interpreter(fde, address).run(); }

std::optional<arch::Registers> apply_row(const Row& row, const arch::Registers& callee,
                                         CheckedMemory& memory) noexcept {
  const std::optional<std::uintptr_t> found_cfa = cfa_of(row, callee, memory);
  if (!found_cfa) return std::nullopt;
  const std::uintptr_t cfa = *found_cfa;
  // gcc's rows for a realigned frame go on saying that registers are saved around the frame pointer after it has been
  // popped.
  const bool has_popped_fp =
      row.cfa.kind == CfaRule::Kind::register_plus_offset &&
      !os::AddressRange{callee.get(dwarf::sp).value_or(0), cfa}.contains(callee.get(dwarf::fp).value_or(0));

  const auto value_of = [&](unsigned reg) -> std::optional<std::uintptr_t> {
    const RegisterRule& rule = row.registers[reg];
    switch (rule.kind) {
      case Where::same:
        return reg == dwarf::sp ? cfa : reg == dwarf::pc ? std::nullopt : callee.get(reg);
      case Where::saved_at_cfa:
        return load(cfa, rule.offset, memory);
      case Where::is_cfa:
        return cfa + rule.offset;
      case Where::in_register:
        return callee.get(rule.reg);
      case Where::saved_at_register:
        if (rule.reg == dwarf::fp && has_popped_fp) return callee.get(reg);
        return load(callee.get(rule.reg), rule.offset, memory);
      case Where::saved_at_expression:
        return load(evaluate(expression_at(row, rule.offset), cfa, callee, memory), 0, memory);
      case Where::is_expression:
        return evaluate(expression_at(row, rule.offset), cfa, callee, memory);
      default:
        return std::nullopt;
    }
  };
  arch::Registers caller;
  for (unsigned reg = 0; reg < dwarf::count; ++reg) {
    if (const auto value = value_of(reg)) caller.set(reg, *value);
  }
  const std::optional<std::uintptr_t> return_address = caller.get(dwarf::return_address);
  if (!return_address || !caller.get(dwarf::sp)) return std::nullopt;
  caller.set(dwarf::pc, arch::strip_return_address(*return_address));
  return caller;
}

}  // namespace profrt::unwind
