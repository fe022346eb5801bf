#pragma once

// Tiny: a language of unsigned 64-bit numbers in which everything is an expression. See sample.tiny.

#include <profrt.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace tiny {

using Value = std::uint64_t;

struct Function;

struct Expression {
  enum class Kind { number, variable, assignment, binary, block, choice, loop, call, spawn, yield, print };

  Kind kind = Kind::number;
  Value value = 0;  ///< The number, the variable's slot, or the operator's character.
  std::vector<Expression> parts = {};
  const Function* callee = nullptr;
};

struct Function {
  std::size_t parameter_count = 0;
  std::size_t slot_count = 0;  ///< The parameters come first.
  Expression body;
  Value (*machine_code)(Value* slots) = nullptr;
  /// What profiles say of it. Its strings belong to the program.
  profrt_function description = {};
};

/// Parses a file, or throws std::runtime_error.
struct Program {
  explicit Program(std::string file);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  std::string path;
  std::map<std::string, Function> functions;
};

}  // namespace tiny
