/* The runtime's functions are weak here, so a program links without the runtime, and these then do nothing. */
#include <lean/lean.h>

typedef struct profrt_context profrt_context;

#ifdef __linux__
#define WEAK __attribute__((weak, visibility("default")))
WEAK void profrt_pause(void);
WEAK void profrt_resume(void);
WEAK void profrt_region_begin(const char* name);
WEAK void profrt_region_end(void);
WEAK void profrt_label(const char* key, const char* value);
WEAK profrt_context* profrt_context_capture(void);
WEAK void profrt_context_enter(profrt_context* context);
WEAK void profrt_context_leave(void);
WEAK void profrt_context_release(profrt_context* context);
#define CALL_IF_LINKED(function, ...) (function ? function(__VA_ARGS__) : (void)0)
#define CAPTURE_IF_LINKED() (profrt_context_capture ? profrt_context_capture() : NULL)
#else
#define CALL_IF_LINKED(function, ...) ((void)0)
#define CAPTURE_IF_LINKED() NULL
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

LEAN_EXPORT lean_obj_res lean_profrt_set_label(b_lean_obj_arg key, b_lean_obj_arg value) {
  CALL_IF_LINKED(profrt_label, lean_string_cstr(key), lean_string_cstr(value));
  return lean_io_result_mk_ok(lean_box(0));
}

LEAN_EXPORT lean_obj_res lean_profrt_remove_label(b_lean_obj_arg key) {
  CALL_IF_LINKED(profrt_label, lean_string_cstr(key), NULL);
  return lean_io_result_mk_ok(lean_box(0));
}

static void release_context(void* context) { CALL_IF_LINKED(profrt_context_release, context); }

static void visit_no_children(void* context, b_lean_obj_arg visit) {
  (void)context;
  (void)visit;
}

static lean_obj_res current_context(void) {
  /* Threads that race here each register a class, and any of those will do. */
  static _Atomic(lean_external_class*) context_class;
  if (context_class == NULL) context_class = lean_register_external_class(release_context, visit_no_children);
  return lean_alloc_external(context_class, CAPTURE_IF_LINKED());
}

LEAN_EXPORT lean_obj_res lean_profrt_context_current(void) { return lean_io_result_mk_ok(current_context()); }

LEAN_EXPORT lean_obj_res lean_profrt_context_enter(b_lean_obj_arg context) {
  CALL_IF_LINKED(profrt_context_enter, lean_get_external_data(context));
  return lean_io_result_mk_ok(lean_box(0));
}

LEAN_EXPORT lean_obj_res lean_profrt_context_leave(void) {
  CALL_IF_LINKED(profrt_context_leave);
  return lean_io_result_mk_ok(lean_box(0));
}
