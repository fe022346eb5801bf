#include "runtime/threads/thread_local.h"

namespace profrt::threads {

[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadLocal this_thread;

}  // namespace profrt::threads
