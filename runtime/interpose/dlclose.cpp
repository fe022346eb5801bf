// The runtime reads libraries that are not on the reading thread's stack: the wall-clock sampler those of a sleeping
// thread, which may wake and unload one, and the module log those whose files are gone.

#include "runtime/libc/functions.h"
#include "runtime/libc/process.h"
#include "runtime/process/engines.h"
#include "runtime/process/state.h"

extern "C" [[gnu::weak, gnu::visibility("default")]] int dlclose(void* handle) {
  using namespace profrt;
  using process::state;
  static constinit libc::NextFunction<int(void*)> next;
  int (*const close)(void*) = next.get("dlclose", nullptr, libc::static_dlclose);
  if (close == nullptr) return -1;
  if (!state.router.has_started() || !state.router.is_own_process()) return close(handle);

  const modules::Module* untraceable = nullptr;
  if (const recording::Recorder::Guard recording{state.recorder}) {
    const std::uintptr_t dynamic_section = libc::dynamic_section_of(handle);
    if (recording::Chunk* const chunk = dynamic_section != 0 ? recording->existing_chunk() : nullptr)
      untraceable = chunk->modules.review_before_unloading(dynamic_section);
  }
  const recording::ModuleFiles::Unloading unloading(state.recorder.shared.module_files);
  const wall::WallClockSampler::NoWalks no_walks(process::wall_engine);
  const int result = close(handle);
  state.recorder.shared.code.modules.note_unloading(untraceable);
  return result;
}
