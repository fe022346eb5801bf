#include "runtime/lean/names.h"

#include <algorithm>

namespace profrt::lean {
namespace {

constexpr std::uint64_t id_mask = (1 << 26) - 1;
constexpr std::size_t longest_symbol = 1024;

// The layouts of lean.h. A word with its low bit set is no pointer but a number, shifted left.

enum class Tag : std::uint8_t { string_component = 1, numeric_component = 2, string = 249 };

struct Header {
  std::int32_t references;
  std::uint16_t size;
  std::uint8_t field_count;
  Tag tag;
};

struct Name {
  Header header;
  std::uintptr_t prefix;
  std::uintptr_t component;
  std::uint64_t hash;
};

/// Its UTF-8 follows.
struct String {
  Header header;
  std::size_t size_with_terminator;
  std::size_t capacity;
  std::size_t length;
};

constexpr std::uintptr_t anonymous = 1;

std::optional<Name> read_name(std::uintptr_t address, HeapReader& heap) noexcept {
  Name name;
  if (!heap.copy(&name, address, sizeof name)) return std::nullopt;
  const bool has_tag = name.header.tag == Tag::string_component || name.header.tag == Tag::numeric_component;
  return has_tag && name.header.field_count == 2 ? std::optional(name) : std::nullopt;
}

/// Writes a symbol from its end, as a name's components are linked. Every string component is marked with `00`, which
/// Lean's compiler does only where it must. A symbol that is too long loses its first components.
class Spelling {
 public:
  /// False if some part is not what it should be.
  bool spell(std::uintptr_t address, HeapReader& heap) noexcept {
    while (address != anonymous) {
      const std::optional<Name> name = read_name(address, heap);
      if (!name) return false;
      const std::size_t before = start_;
      if (!(name->header.tag == Tag::string_component ? put_string(name->component, heap)
                                                      : put_number(name->component))) {
        return false;
      }
      if (start_ <= ellipsis.size()) {
        start_ = before;
        put(ellipsis);
        break;
      }
      address = name->prefix;
    }
    put("l");
    return true;
  }

  [[nodiscard]] std::string_view view() const noexcept { return {text_.data() + start_, text_.size() - start_}; }

 private:
  static constexpr std::string_view ellipsis = "_00_u2026";

  void put(char letter) noexcept {
    if (start_ != 0) text_[--start_] = letter;
  }

  void put(std::string_view text) noexcept {
    for (std::size_t left = text.size(); left > 0;) put(text[--left]);
  }

  bool put_number(std::uintptr_t word) noexcept {
    put('_');
    std::uintptr_t number = word >> 1;
    do put(static_cast<char>('0' + number % 10));
    while ((number /= 10) != 0);
    put('_');
    return (word & 1) != 0;
  }

  void put_character(std::uint32_t code) noexcept {
    if (code == '_') return put("__");
    if (code - '0' < 10 || (code | 0x20) - 'a' < 26) return put(static_cast<char>(code));
    const int digits = code < 0x100 ? 2 : code < 0x10000 ? 4 : 8;
    for (int done = 0; done < digits; ++done, code >>= 4) put("0123456789abcdef"[code % 16]);
    put(digits == 2 ? "_x" : digits == 4 ? "_u" : "_U");
  }

  bool put_string(std::uintptr_t address, HeapReader& heap) noexcept {
    String string;
    if (!heap.copy(&string, address, sizeof string)) return false;
    if (string.header.tag != Tag::string || string.size_with_terminator - 1 >= string.capacity) return false;
    const std::size_t size = std::min(string.size_with_terminator - 1, longest_symbol);
    std::array<std::uint8_t, longest_symbol> bytes;
    if (!heap.copy(bytes.data(), address + sizeof string, size)) return false;

    std::uint32_t code = 0;
    unsigned trailing = 0;
    for (std::size_t left = size; left > 0;) {
      const std::uint32_t byte = bytes[--left];
      if ((byte & 0xc0) == 0x80) {
        if (trailing == 3) return false;
        code |= (byte & 0x3f) << (6 * trailing++);
      } else {
        put_character(trailing == 0 ? byte : code | (byte & 0x3fU >> trailing) << (6 * trailing));
        code = trailing = 0;
      }
    }
    put("_00");
    return true;
  }

  std::array<char, longest_symbol> text_;
  std::size_t start_ = longest_symbol;
};

}  // namespace

std::optional<std::uint32_t> NameIds::id_of(std::uintptr_t address, HeapReader& heap, Interner intern,
                                            void* context) noexcept {
  const std::optional<Name> name = read_name(address, heap);
  if (!name) return std::nullopt;
  const std::uint64_t key = name->hash ^ address * 0x9e37'79b9'7f4a'7c15;
  std::atomic<std::uint64_t>& slot = known_[(key ^ key >> 32) % known_.size()];
  const std::uint64_t known = slot.load(std::memory_order_acquire);
  if (known != 0 && (known ^ key) <= id_mask) return known & id_mask;

  Spelling spelling;
  if (!spelling.spell(address, heap)) return std::nullopt;
  const std::uint32_t id = intern(context, spelling.view());
  if (id != 0 && id <= id_mask) slot.store((key & ~id_mask) | id, std::memory_order_release);
  return id;
}

}  // namespace profrt::lean
