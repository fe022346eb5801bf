#pragma once

#include "syntax.h"

namespace tiny {

/// Gives x86-64 code to a function that only computes, and leaves any other to the evaluator.
void compile(Function& function);

}  // namespace tiny
