#pragma once

#include "report/model/profile.h"

namespace profrt::transform {

/// Leaves only the program's name of each command line, since arguments can hold passwords.
void remove_arguments(model::Profile& profile);

}  // namespace profrt::transform
