#include "runtime/threads/thread_local.h"

namespace profrt::threads {

[[PROFRT_SIGNAL_SAFE_TLS]] constinit thread_local ThreadLocal this_thread;

}  // namespace profrt::threads
