#pragma once

#include <cstdint>
#include <string>

#include "symbolize/line_range.h"

namespace profrt::model {

/// A known mistake that the samples show in one of the user's functions. It holds text and no indices, so it outlives
/// every rewrite of a profile's tables.
struct Finding {
  std::string kind;        ///< As JSON spells it: `shared-copy`.
  std::string function;    ///< The definition, also where the time is in a loop or a closure of it.
  std::string file;        ///< Empty if not known.
  std::uint32_t line = 0;  ///< 0 unless it is certain.
  std::uint64_t weight = 0;
  symbolize::LineRange candidates = {};  ///< Where it has no line, those among which that is, if they are known.

  // Sentences.
  std::string cause;
  std::string evidence;
  std::string remedy;
};

}  // namespace profrt::model
