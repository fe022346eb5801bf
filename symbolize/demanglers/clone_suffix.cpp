#include "symbolize/demanglers/clone_suffix.h"

#include "symbolize/demanglers/characters.h"

namespace profrt::symbolize {

std::string_view without_clone_suffixes(std::string_view symbol) {
  constexpr std::string_view numbered_tags[] = {".cold", ".part",   ".isra",     ".constprop",   ".localalias",
                                                ".llvm", ".__uniq", ".lto_priv", ".specialized", ".clone"};
  constexpr std::string_view bare_tags[] = {".cold", ".localalias", ".argelim", ".argprom", ".retelim"};
  while (true) {
    const std::size_t dot = symbol.rfind('.');
    if (dot == std::string_view::npos || dot == 0) return symbol;
    const bool numbered = is_number(symbol.substr(dot + 1));
    const std::size_t start = numbered ? symbol.rfind('.', dot - 1) : dot;
    if (start == std::string_view::npos || start == 0) return symbol;
    const std::string_view tag = numbered ? symbol.substr(start, dot - start) : symbol.substr(start);
    if ((numbered ? std::ranges::count(numbered_tags, tag) : std::ranges::count(bare_tags, tag)) == 0) return symbol;
    symbol = symbol.substr(0, start);
  }
}

}  // namespace profrt::symbolize
