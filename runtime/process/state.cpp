#include "runtime/process/state.h"

namespace profrt::process {

constinit State state;
[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadLocal this_thread;

}  // namespace profrt::process
