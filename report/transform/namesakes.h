#pragma once

// Which functions of one name are the same function.

#include "report/model/profile.h"

namespace profrt::transform {

/// Makes one function of those that share a short name and a declaration: the instances of a template or generic, and
/// the copies in a program that was built in several folders.
void merge_instances(model::Profile& profile);

/// Makes one function of all that share a name.
void merge_by_name(model::Profile& profile);

/// Gives each function of `base` the module, file and line of the one in `profile` that it became through an edit or a
/// rebuild, if there is one. Namesakes are told apart by their files, the text of their declarations and their order.
void match_functions(const model::Profile& profile, model::Profile& base);

}  // namespace profrt::transform
