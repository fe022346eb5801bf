#pragma once

#include "report/model/profile.h"

namespace profrt::model {

/// Leaves only the program's name of each command line, since arguments can hold passwords.
void remove_arguments(Profile& profile);

}  // namespace profrt::model
