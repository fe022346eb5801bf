#include "runtime/process/engines.h"

#include "runtime/process/threads.h"

namespace profrt::process {

constinit cpu::CpuEngine cpu_engine(state.router);
constinit wall::WallClockSampler wall_engine(state.recorder, state.threads);
constinit heap::HeapEngine heap_engine(state.recorder, state.names, update_this_thread);

}  // namespace profrt::process
