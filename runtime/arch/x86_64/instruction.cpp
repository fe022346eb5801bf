#include "runtime/arch/x86_64/instruction.h"

#include <string_view>

namespace profrt::arch {
namespace {

// What follows each opcode, sixteen to a row:
//   .  nothing          m  ModRM                   M  ModRM and a byte       Z  ModRM and an operand-sized value
//   b  a byte           w  two bytes               e  three bytes            z  an operand-sized value, at most four
//   bytes d  four bytes       q  an operand-sized value  o  an address             t  ModRM, and a value if the
//   operation is `test` p  it is a prefix   r  it is a REX prefix      x  it selects a map       !  it is invalid in
//   64-bit code
constexpr std::string_view one_byte_forms =
    "mmmmbz!!mmmmbz!x"
    "mmmmbz!!mmmmbz!!"
    "mmmmbzp!mmmmbzp!"
    "mmmmbzp!mmmmbzp!"
    "rrrrrrrrrrrrrrrr"
    "................"
    "!!xmppppzZbM...."
    "bbbbbbbbbbbbbbbb"
    "MZ!Mmmmmmmmmmmmm"
    "..........!....."
    "oooo....bz......"
    "bbbbbbbbqqqqqqqq"
    "MMw.xxMZe.w..b!."
    "mmmm!!!.mmmmmmmm"
    "bbbbbbbbdd!b...."
    "p.pp..tt......mm";

constexpr std::string_view two_byte_forms =
    "mmmm!.....!.!m.M"
    "mmmmmmmmmmmmmmmm"
    "mmmm!!!!mmmmmmmm"
    "......!.x!x!!!!!"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm"
    "MMMMmmm.mm!!mmmm"
    "dddddddddddddddd"
    "mmmmmmmmmmmmmmmm"
    "...mMmmm...mMmmm"
    "mmmmmmmmmmMmmmmm"
    "mmMmMMMm........"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm";

class Decoder {
 public:
  explicit Decoder(std::span<const std::uint8_t> code) noexcept : code_(code) {}

  std::optional<Instruction> decode() noexcept {
    char form = read_prefixes_and_opcode();
    if (form == 'x') form = read_escaped_opcode();
    if (form == '!' || form == 'p' || form == 'r' || form == 'x') return std::nullopt;
    if (form == 'm' || form == 'M' || form == 'Z' || form == 't') read_operands();
    // AMD's XOP prefix shares its byte with `pop`.
    if (result_.map == Instruction::Map::one_byte && result_.opcode == 0x8f && result_.operation != 0) {
      return std::nullopt;
    }
    result_.immediate = read_signed(immediate_size(form));
    if (at_ > code_.size() || at_ > longest_instruction) return std::nullopt;
    result_.size = static_cast<std::uint8_t>(at_);
    return result_;
  }

 private:
  std::uint8_t next() noexcept { return at_++ < code_.size() ? code_[at_ - 1] : 0; }

  std::int64_t read_signed(unsigned size) noexcept {
    if (size == 0) return 0;
    std::uint64_t value = 0;
    for (unsigned i = 0; i < size; ++i) value |= std::uint64_t{next()} << (8 * i);
    const unsigned unused = 64 - 8 * size;
    return static_cast<std::int64_t>(value << unused) >> unused;
  }

  char read_prefixes_and_opcode() noexcept {
    char form = 'p';
    while ((form == 'p' || form == 'r') && at_ < longest_instruction) {
      result_.opcode = next();
      form = one_byte_forms[result_.opcode];
      if (form == 'p' || form == 'r') rex_ = form == 'r' ? result_.opcode : 0;
      short_operand_ |= result_.opcode == 0x66;
      short_address_ |= result_.opcode == 0x67;
    }
    result_.wide = (rex_ & 8) != 0;
    result_.opcode_register = (result_.opcode & 7) | (rex_ & 1) << 3;
    return form;
  }

  char read_escaped_opcode() noexcept {
    if (result_.opcode == 0x0f) {
      result_.map = Instruction::Map::two_byte;
      result_.opcode = next();
      if (two_byte_forms[result_.opcode] != 'x') return two_byte_forms[result_.opcode];
      return read_opcode_in_map(result_.opcode == 0x38 ? 2 : 3);
    }
    if (result_.opcode == 0xc5) {
      next();
      return read_opcode_in_map(1);
    }
    const bool is_evex = result_.opcode == 0x62;
    const unsigned map = next() & (is_evex ? 0x07 : 0x1f);
    at_ += is_evex ? 2 : 1;
    return read_opcode_in_map(map);
  }

  char read_opcode_in_map(unsigned map) noexcept {
    result_.map = Instruction::Map::other;
    result_.opcode = next();
    constexpr std::uint8_t vzeroupper = 0x77;
    if (map == 1) return result_.opcode == vzeroupper ? '.' : two_byte_forms[result_.opcode] == 'M' ? 'M' : 'm';
    return map == 3 ? 'M' : map == 2 || map == 5 || map == 6 ? 'm' : '!';
  }

  void read_operands() noexcept {
    const std::uint8_t modrm = next();
    const int mode = modrm >> 6;
    int rm = modrm & 7;
    result_.operation = modrm >> 3 & 7;
    result_.reg = result_.operation | (rex_ & 4) << 1;
    if (mode == 3) {
      result_.rm_register = rm | (rex_ & 1) << 3;
      return;
    }
    const bool has_sib = rm == 4;
    bool has_index = false;
    if (has_sib) {
      const std::uint8_t sib = next();
      has_index = ((sib >> 3 & 7) | (rex_ & 2) << 2) != encoded::rsp;
      rm = sib & 7;
    }
    const bool has_no_base = mode == 0 && rm == 5;
    result_.displacement_offset = static_cast<std::uint8_t>(at_);
    result_.displacement = static_cast<std::int32_t>(read_signed(mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0));
    if (has_no_base) {
      result_.base = has_sib ? encoded::none : encoded::rip;
    } else if (!has_index) {
      result_.base = rm | (rex_ & 1) << 3;
    }
  }

  [[nodiscard]] unsigned immediate_size(char form) const noexcept {
    const unsigned operand = short_operand_ && !result_.wide ? 2 : 4;
    switch (form) {
      case 'b':
      case 'M':
        return 1;
      case 'w':
        return 2;
      case 'e':
        return 3;
      case 'd':
        return 4;
      case 'z':
      case 'Z':
        return operand;
      case 'q':
        return result_.wide ? 8 : operand;
      case 'o':
        return short_address_ ? 4 : 8;
      case 't':
        return result_.operation > 1 ? 0 : (result_.opcode & 1) == 0 ? 1 : operand;
      default:
        return 0;
    }
  }

  std::span<const std::uint8_t> code_;
  std::size_t at_ = 0;
  std::uint8_t rex_ = 0;
  bool short_operand_ = false;
  bool short_address_ = false;
  Instruction result_;
};

}  // namespace

std::optional<Instruction> decode_instruction(std::span<const std::uint8_t> code) noexcept {
  return Decoder(code).decode();
}

}  // namespace profrt::arch
