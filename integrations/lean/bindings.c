/* The runtime's functions are weak here, so a program links without the runtime, and these then do nothing. */
#include <lean/lean.h>

#ifdef __linux__
__attribute__((weak, visibility("default"))) void profrt_pause(void);
__attribute__((weak, visibility("default"))) void profrt_resume(void);
__attribute__((weak, visibility("default"))) void profrt_region_begin(const char* name);
__attribute__((weak, visibility("default"))) void profrt_region_end(void);
#define CALL_IF_LINKED(function, ...) (function ? function(__VA_ARGS__) : (void)0)
#else
#define CALL_IF_LINKED(function, ...) ((void)0)
#endif

LEAN_EXPORT lean_obj_res lean_profrt_pause(void) {
  CALL_IF_LINKED(profrt_pause);
  return lean_io_result_mk_ok(lean_box(0));
}

LEAN_EXPORT lean_obj_res lean_profrt_resume(void) {
  CALL_IF_LINKED(profrt_resume);
  return lean_io_result_mk_ok(lean_box(0));
}

LEAN_EXPORT lean_obj_res lean_profrt_region_begin(b_lean_obj_arg name) {
  CALL_IF_LINKED(profrt_region_begin, lean_string_cstr(name));
  return lean_io_result_mk_ok(lean_box(0));
}

LEAN_EXPORT lean_obj_res lean_profrt_region_end(void) {
  CALL_IF_LINKED(profrt_region_end);
  return lean_io_result_mk_ok(lean_box(0));
}

LEAN_EXPORT lean_obj_res lean_profrt_pure_region(b_lean_obj_arg name, lean_obj_arg work) {
  CALL_IF_LINKED(profrt_region_begin, lean_string_cstr(name));
  lean_obj_res result = lean_apply_1(work, lean_box(0));
  CALL_IF_LINKED(profrt_region_end);
  return result;
}
