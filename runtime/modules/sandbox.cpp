#include "runtime/modules/sandbox.h"

namespace profrt::modules {

constinit std::atomic<bool> may_be_sandboxed{false};

}  // namespace profrt::modules
