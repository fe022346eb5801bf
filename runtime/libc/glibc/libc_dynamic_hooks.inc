// For interpose/dynamic_only.c: what is particular to glibc, such as the names that only it has.

__attribute__((weak)) int __sigaction(int signal, const struct sigaction* wanted, struct sigaction* before) {
  return profrt_on_sigaction(signal, wanted, before);
}

/// A fortified longjmp goes to a lower address only from an alternate stack. It asks the kernel, which has ours.
__attribute__((weak)) void __longjmp_chk(void* place, int value) {
  static void* known[2];
  const int is_exempt = profrt_is_on_alternate_stack();
  ((__typeof__(__longjmp_chk)*)find_next(&known[is_exempt], is_exempt ? "siglongjmp" : "__longjmp_chk"))(place, value);
}

// As in dlsym's hook, the last call must compile to a jump.
__attribute__((weak)) void* dlvsym(void* handle, const char* name, const char* version) {
  void* const next = profrt_route_lookup(handle, name, 1, __builtin_return_address(0));
  return ((__typeof__(dlvsym)*)next)(handle, name, version);
}

AIO_HOOKS(64)

static struct sigevent* substitute_for_list(struct sigevent* event, struct sigevent* copy) {
  return substitute_in_copy(event, copy);
}
