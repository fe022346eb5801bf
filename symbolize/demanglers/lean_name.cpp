#include "symbolize/demanglers/lean_name.h"

#include <utf8proc.h>

#include <utility>

#include "symbolize/demanglers/characters.h"

namespace profrt::symbolize {
namespace {

constexpr std::uint64_t no_escape = UINT64_MAX;

/// Removes `xHH`, `uHHHH` or `UHHHHHHHH` from the front of `text`, and returns the character's code.
std::uint64_t consume_escape(std::string_view& text) {
  const std::size_t digits = text.starts_with('x') ? 2 : text.starts_with('u') ? 4 : text.starts_with('U') ? 8 : 0;
  const auto code = digits == 0 ? std::nullopt : leading_hex(text.substr(1), digits);
  if (code) text.remove_prefix(digits + 1);
  return code.value_or(no_escape);
}

/// Removes one string component, and the underscore that ends it, from the front of `text`.
/// A pair of underscores is a literal one. An odd one out starts an escape or ends the component; the pairs before
/// it then belong to the next component, unless that starts with a digit.
std::optional<std::string> consume_string(std::string_view& text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t underscores = std::min(text.find_first_not_of('_'), text.size());
    std::string_view after = text.substr(underscores);
    const bool odd = underscores % 2 == 1;
    const std::uint64_t escaped = odd ? consume_escape(after) : no_escape;
    if (odd && escaped == no_escape) {
      if (after.empty()) return std::nullopt;
      const std::size_t kept = is_digit(after.front()) ? underscores / 2 : 0;
      text.remove_prefix(2 * kept + 1);
      return result.append(kept, '_');
    }
    result.append(underscores / 2, '_');
    if (odd) {
      const bool needs_no_escape = escaped < 0x80 && is_word(static_cast<char>(escaped));
      if (needs_no_escape || !append_utf8(result, escaped)) return std::nullopt;
    } else if (!after.empty()) {
      if (!is_alphanumeric(after.front())) return std::nullopt;
      result += after.front();
      after.remove_prefix(1);
    }
    text = after;
  }
  return result;
}

/// 0 for an invalid byte.
char32_t consume_character(std::string_view& text) {
  utf8proc_int32_t code = 0;
  const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
  text.remove_prefix(size > 0 ? size : 1);
  return size > 0 ? code : 0;
}

using CharacterRange = std::pair<char32_t, char32_t>;

bool is_in(std::span<const CharacterRange> ranges, char32_t code) {
  return std::ranges::any_of(ranges, [&](CharacterRange range) { return code >= range.first && code <= range.second; });
}

/// Greek letters count, except the three that are syntax: λ, Π and Σ.
constexpr CharacterRange letters[] = {{'a', 'z'},       {'A', 'Z'},        {'_', '_'},     {0xc0, 0xd6},
                                      {0xd8, 0xf6},     {0xf8, 0x17f},     {0x391, 0x39f}, {0x3a1, 0x3a2},
                                      {0x3a4, 0x3a9},   {0x3b1, 0x3ba},    {0x3bc, 0x3fb}, {0x1f00, 0x1ffe},
                                      {0x2100, 0x214f}, {0x1d49c, 0x1d59f}};
constexpr CharacterRange digits_and_marks[] = {{'0', '9'},       {'\'', '\''},     {'!', '!'},       {'?', '?'},
                                               {0x1d62, 0x1d6a}, {0x2080, 0x2089}, {0x2090, 0x209c}, {0x2c7c, 0x2c7c}};

bool is_identifier(std::string_view text) {
  if (text.empty() || !is_in(letters, consume_character(text))) return false;
  while (!text.empty()) {
    const char32_t code = consume_character(text);
    if (!is_in(letters, code) && !is_in(digits_and_marks, code)) return false;
  }
  return true;
}

/// Lean quotes nothing in a name that could not be typed in any case.
bool is_printed_raw(LeanNameView name) {
  const auto last = std::find_if(name.rbegin(), name.rend(), [](const LeanComponent& part) { return !part.numeric; });
  if (last == name.rend()) return true;
  return last->text == "_hyg" || last->text == "_inaccessible" || last->text.find("✝") != std::string::npos ||
         name.front().text.starts_with('#') || name.front().text.starts_with('?');
}

/// Before Lean 4.26 no `_00` kept a separator apart from an escape or an underscore beside it. This puts it in where
/// the older reading is the only likely one.
std::string with_separators_marked(std::string_view mangled) {
  std::string result(mangled);
  if (result.find("_00") != std::string::npos) return result;
  if (result.find("___hyg") != std::string::npos) replace_all(result, "____x40_", "_00___x40_");
  if (result.find("___at___") != std::string::npos && result.find("___spec__") == std::string::npos &&
      result.find("_spec__") != std::string::npos) {
    replace_all(result, "___at___", "___at___00");
  }
  for (std::size_t at = 1; (at = result.find("__u", at)) != std::string::npos; at += 6) {
    const auto code = leading_hex(std::string_view(result).substr(at + 3), 4);
    if (result[at - 1] != '_' && code && *code >= 0x100 && is_in(letters, *code)) result.insert(at + 1, "00");
  }
  return result;
}

}  // namespace

std::optional<LeanName> parse_lean_name(std::string_view mangled) {
  LeanName name;
  while (!mangled.empty()) {
    if (consume(mangled, "00") || !is_digit(mangled.front())) {
      auto text = consume_string(mangled);
      if (!text) return std::nullopt;
      name.push_back({std::move(*text), false});
      continue;
    }
    const std::string_view digits = mangled.substr(0, mangled.find('_'));
    mangled.remove_prefix(digits.size());
    if (!is_number(digits) || !consume(mangled, "_")) return std::nullopt;
    if (!mangled.empty() && (!consume(mangled, "_") || mangled.empty())) return std::nullopt;
    name.push_back({std::string(digits), true});
  }
  if (name.empty() || name.front().text.empty()) return std::nullopt;
  return name;
}

std::optional<LeanName> parse_lean_symbol(std::string_view symbol) {
  if (consume(symbol, "l_")) return parse_lean_name(with_separators_marked(symbol));
  if (!consume(symbol, "lp_")) return std::nullopt;
  const auto package = consume_string(symbol);
  return package && !package->empty() ? parse_lean_name(symbol) : std::nullopt;
}

std::optional<LeanName> parse_lean_initializer(std::string_view symbol) {
  if (!consume(symbol, "runtime_")) consume(symbol, "meta_");
  return consume(symbol, "initialize_") ? parse_lean_name(symbol) : std::nullopt;
}

std::string to_string(LeanNameView name) {
  const bool raw = is_printed_raw(name);
  std::string result;
  for (const LeanComponent& part : name) {
    if (&part != name.data()) result += '.';
    const bool plain = raw || part.numeric || is_identifier(part.text) || part.text.find("»") != std::string::npos;
    result += plain ? part.text : "«" + part.text + "»";
  }
  return result;
}

std::vector<LeanNameView> specialization_chain(LeanNameView name) {
  std::vector<LeanNameView> chain;
  std::size_t start = 0;
  for (std::size_t i = 0; i + 1 < name.size(); ++i) {
    if (i == start || (name[i].text != "_at_" && name[i].text != "_at")) continue;
    chain.push_back(name.subspan(start, i - start));
    start = i + 1;
  }
  chain.push_back(name.subspan(start));
  return chain;
}

}  // namespace profrt::symbolize
