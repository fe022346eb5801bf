#pragma once

// Which loop or lambda of a definition each of its C functions is.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "symbolize/lean/definition_map.h"
#include "symbolize/lean/source_words.h"

namespace profrt::symbolize {

/// A function with its wrappers, which only pass their arguments on.
struct Part {
  CompiledPart::Kind kind = CompiledPart::Kind::definition;
  std::vector<const CFunction*> functions;
  /// Those that it may be, in the source's order. None if it may be anywhere.
  std::vector<Construct> constructs;

  Spelling spelling;            ///< Of the library's function that it is a copy of.
  std::vector<Lines> evidence;  ///< It has code from one line of each of these.
  std::vector<const Part*> inner_loops;

  [[nodiscard]] bool is_placed() const { return constructs.size() == 1; }
};

class Parts {
 public:
  Parts(const SourceWords& words, std::span<const NamedFunction> functions);
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;

  [[nodiscard]] const std::map<std::string, Part>& all() const { return parts_; }
  /// Null for a function of another definition.
  [[nodiscard]] const Part* of(std::string_view symbol) const;

 private:
  void add(const NamedFunction& function);
  void gather_evidence();
  [[nodiscard]] std::vector<Construct> fitting(const Part& part, std::vector<Construct> constructs) const;
  [[nodiscard]] std::ptrdiff_t surplus_of(const Spelling& spelling) const;
  void place_loop(Part& part) const;
  void place_lambda(Part& part) const;
  void eliminate(Part& part) const;

  const SourceWords& words_;
  std::map<std::string, Part> parts_;  ///< By name.
  std::map<std::string_view, Part*> by_symbol_;
};

}  // namespace profrt::symbolize
