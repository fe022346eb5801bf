/* profrt's C API. A program needs none of it to be profiled: link with -lprofrt and run with PROFRT=1.
 * Every call is safe, and nearly free, when profiling is off. */
#ifndef PROFRT_H
#define PROFRT_H

#ifdef __cplusplus
extern "C" {
#endif

/* Stop and restart recording for the whole process. They do not nest: the last call wins. */
void profrt_pause(void);
void profrt_resume(void);

/* Label the calling thread's samples until the matching end. Regions nest; `name` need not outlive the call. */
void profrt_region_begin(const char* name);
void profrt_region_end(void);

/* Stores up to `capacity` return addresses, innermost first, and returns their number, as backtrace(3) does.
 * A signal handler may call it, and it works with profiling off. */
int profrt_backtrace(void** frames, int capacity);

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
