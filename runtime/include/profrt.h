/* profrt's C API. A program needs none of it to be profiled: link with -lprofrt and run with PROFRT=1.
 * Every call is safe, and nearly free, when profiling is off. */
#ifndef PROFRT_H
#define PROFRT_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Stop and restart recording for the whole process. They do not nest: the last call wins. */
void profrt_pause(void);
void profrt_resume(void);

/* Regions and labels form the context of the work that is running: a thread's, or a fiber's. It is kept with profiling
 * off too. */

/* Marks the work until the matching end. Regions nest; `name` need not outlive the call. */
void profrt_region_begin(const char* name);
void profrt_region_end(void);

/* Sets a label until it is changed, or removed by a NULL `value`. Both strings are copied. */
void profrt_label(const char* key, const char* value);

/* The regions and labels of one moment, for work that goes on elsewhere. It never changes, and any thread may use it.
 */
typedef struct profrt_context profrt_context;

profrt_context* profrt_context_capture(void);
/* Works in `context`, or with NULL in an empty one, until the matching leave. That ends the regions and labels from in
 * between, and brings back those from before. They nest. */
void profrt_context_enter(profrt_context* context);
void profrt_context_leave(void);
/* Call once for each capture. A thread that has entered the context may stay in it. */
void profrt_context_release(profrt_context* context);

/* Inside a region named "bench:NAME": adds to the iterations that ran in it. Where this is never called, each entry of
 * the region is one iteration. */
void profrt_iterations(size_t count);

/* Stores up to `capacity` return addresses, innermost first, and returns their number, as backtrace(3) does.
 * A signal handler may call it, and it works with profiling off. */
int profrt_backtrace(void** frames, int capacity);

/* ---- For language runtimes ---- */

/* Starts a recording from code. `mode` is "cpu", "wall", "heap" or a list such as "cpu,heap", and `folder` is where the
 * profile goes; for NULL, the variables and their defaults apply. Returns 0, or -1 if a recording is under way or none
 * can be made. */
int profrt_start(const char* mode, const char* folder);
/* Ends the recording, however it was started. Another may follow, in a file of its own. */
void profrt_stop(void);
/* 1 during a recording, paused or not, else 0. */
int profrt_is_recording(void);

/* A function of an interpreted program. It and its strings must stay valid while a frame refers to it. */
typedef struct profrt_function {
  const char* name;
  const char* file; /* may be NULL */
  unsigned line;
} profrt_function;

/* One call of such a function. The caller provides the memory, usually as a local variable; the fields are private. */
typedef struct profrt_frame {
  struct profrt_frame* caller;
  const profrt_function* function;
  const void* native_frame;
  void* reserved[2];
} profrt_frame;

/* Until the pop, samples show `function` as called from the native function that pushed it. Popping a frame pops those
 * above it too, so after longjmp or an exception it is enough to pop the outermost. The native function must not
 * return before the pop, so a wrapper around the push has to be inlined. */
void profrt_frame_push(profrt_frame* frame, const profrt_function* function);
void profrt_frame_pop(profrt_frame* frame);

/* A stack that the program switches to by itself. The fields are private. */
typedef struct profrt_fiber {
  const char* low;
  const char* high;
  profrt_frame* frames;
  void* reserved[2];
} profrt_fiber;

/* All of the `size` bytes at `stack` must be readable whenever the fiber runs. It starts in the caller's context. */
void profrt_fiber_init(profrt_fiber* fiber, const void* stack, size_t size);
/* Call just before the thread switches to `fiber`, or with NULL back to its own stack. Each has its own frames and
 * context. */
void profrt_fiber_switch(profrt_fiber* fiber);
/* Optional: frees the context of a fiber that will not run again. Otherwise the next fiber at its address does. */
void profrt_fiber_destroy(profrt_fiber* fiber);

/* For an allocator that does not use malloc: call the first after allocating and the second before freeing. A block
 * that the thread has just got from malloc under -lprofrt-heap is not counted twice. */
void profrt_heap_alloc(const void* block, size_t size);
void profrt_heap_free(const void* block);

/* Names generated machine code, in place of any earlier name for these addresses. `name` need not outlive the call.
 * Names are kept with profiling off too. */
void profrt_name_code(const void* start, size_t size, const char* name);

#ifdef __cplusplus
}

namespace profrt {

/* A region that lasts as long as this object. */
class Region {
 public:
  explicit Region(const char* name) { profrt_region_begin(name); }
  ~Region() { profrt_region_end(); }
#if __cplusplus >= 201103L
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
#endif
};

} /* namespace profrt */
#endif

#endif
