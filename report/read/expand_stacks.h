#pragma once

#include <span>
#include <vector>

#include "report/model/builder.h"
#include "report/read/names/symbolicator.h"

namespace profrt::reading {

/// Gives the builder the stacks that `samples` use of a recording's `tree`, with each frame replaced by its chain, and
/// makes the samples refer to those. Their order changes.
void expand_stacks(std::vector<model::Stack> tree, std::span<const Symbolicator::Chain> chains,
                   std::span<model::Sample> samples, model::Builder& builder);

}  // namespace profrt::reading
