#include "runtime/process/state.h"

namespace profrt::process {

constinit State state;

}  // namespace profrt::process
