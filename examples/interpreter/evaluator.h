#pragma once

#include "syntax.h"

namespace tiny {

/// Runs `main` and whatever it spawns, or throws std::runtime_error.
void run(const Program& program);

}  // namespace tiny
