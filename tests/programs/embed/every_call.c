/* Makes every call of the API, in the plainest way and with odd arguments. It is valid C99 and C++98. */
#include <errno.h>
#include <profrt.h>
#include <stdio.h>

static void call_everything(void) {
  static char stack[4096];
  static const profrt_function function = {"f", NULL, 0};
  profrt_frame outer, inner;
  profrt_fiber fiber;
  profrt_context* context;

  profrt_resume();
  profrt_pause();
  profrt_pause();
  profrt_resume();
  profrt_region_end();
  profrt_region_begin(NULL);
  profrt_region_begin("");
  profrt_region_end();
  profrt_region_end();
  profrt_label(NULL, NULL);
  profrt_label("", "");
  profrt_label("absent", NULL);
  profrt_context_leave();
  context = profrt_context_capture();
  profrt_context_enter(context);
  profrt_context_enter(NULL);
  profrt_context_leave();
  profrt_context_leave();
  profrt_context_release(context);
  profrt_context_release(NULL);
  profrt_frame_push(&outer, &function);
  profrt_frame_push(&inner, NULL);
  profrt_frame_pop(&outer);
  profrt_fiber_init(&fiber, stack, sizeof stack);
  profrt_fiber_switch(&fiber);
  profrt_fiber_switch(NULL);
  profrt_fiber_switch(NULL);
  profrt_fiber_destroy(&fiber);
  profrt_name_code(stack, sizeof stack, "code");
  profrt_name_code(NULL, 0, NULL);
  profrt_heap_alloc(stack, sizeof stack);
  profrt_heap_free(stack);
  profrt_heap_free(stack);
  profrt_heap_free(NULL);
}

int main(void) {
  void* frames[8];
  errno = EDOM;
  printf("%d", profrt_is_recording());
  call_everything();
  profrt_stop();
  profrt_stop();
  call_everything();
  printf(" %d %d %d\n", profrt_is_recording(), profrt_backtrace(frames, 2), profrt_backtrace(frames, 0));
  return errno == EDOM ? 0 : 1;
}
