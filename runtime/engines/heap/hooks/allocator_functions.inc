// Every function by which a block comes or goes, as FUNCTION(symbol, family, signature). Where several are one piece of
// code, the first counts.

// clang-format off
#define PROFRT_C_FUNCTIONS(prefix, family)                                          \
  FUNCTION(prefix##malloc, family, allocates(0))                                    \
  FUNCTION(prefix##free, family, frees())                                           \
  FUNCTION(prefix##calloc, family, allocates(1).times(0))                           \
  FUNCTION(prefix##realloc, family, reallocates(0, 1))                              \
  FUNCTION(prefix##aligned_alloc, family, allocates(1))                             \
  FUNCTION(prefix##memalign, family, allocates(1))                                  \
  FUNCTION(prefix##posix_memalign, family, of_kind(Kind::allocate_into, 0, 2))      \
  FUNCTION(prefix##valloc, family, allocates(0))                                    \
  FUNCTION(prefix##pvalloc, family, allocates(0))                           \
  FUNCTION(prefix##malloc_usable_size, layer, of_kind(Kind::usable_size, 0, unused))

#define PROFRT_JEMALLOC_FUNCTIONS(prefix)                                           \
  FUNCTION(prefix##mallocx, known, allocates(0))                                    \
  FUNCTION(prefix##sdallocx, known, frees())                                        \
  FUNCTION(prefix##dallocx, known, frees())                                         \
  FUNCTION(prefix##rallocx, known, reallocates(0, 1))                               \
  FUNCTION(prefix##xallocx, known, of_kind(Kind::resize_in_place, 0, 1))

// `first` is 1 where a heap comes before the other arguments.
#define PROFRT_MIMALLOC_FUNCTIONS(prefix, first)                                                 \
  FUNCTION(prefix##malloc_small, known, allocates(first))                                        \
  FUNCTION(prefix##zalloc, known, allocates(first))                                              \
  FUNCTION(prefix##zalloc_small, known, allocates(first))                                        \
  FUNCTION(prefix##malloc_aligned, known, allocates(first))                                      \
  FUNCTION(prefix##zalloc_aligned, known, allocates(first))                                      \
  FUNCTION(prefix##malloc_aligned_at, known, allocates(first))                                   \
  FUNCTION(prefix##zalloc_aligned_at, known, allocates(first))                                   \
  FUNCTION(prefix##mallocn, known, allocates((first) + 1).times(first))                          \
  FUNCTION(prefix##calloc_aligned, known, allocates((first) + 1).times(first))                   \
  FUNCTION(prefix##calloc_aligned_at, known, allocates((first) + 1).times(first))                \
  FUNCTION(prefix##rezalloc, known, reallocates(first, (first) + 1))                             \
  FUNCTION(prefix##realloc_aligned, known, reallocates(first, (first) + 1))                      \
  FUNCTION(prefix##rezalloc_aligned, known, reallocates(first, (first) + 1))                     \
  FUNCTION(prefix##realloc_aligned_at, known, reallocates(first, (first) + 1))                   \
  FUNCTION(prefix##rezalloc_aligned_at, known, reallocates(first, (first) + 1))                  \
  FUNCTION(prefix##reallocn, known, reallocates(first, (first) + 2).times((first) + 1))          \
  FUNCTION(prefix##recalloc, known, reallocates(first, (first) + 2).times((first) + 1))          \
  FUNCTION(prefix##recalloc_aligned, known, reallocates(first, (first) + 2).times((first) + 1))  \
  FUNCTION(prefix##reallocf, known, of_kind(Kind::reallocate_or_free, first, (first) + 1))       \
  FUNCTION(prefix##strdup, known, of_kind(Kind::copy_text, unused, unused))                      \
  FUNCTION(prefix##strndup, known, of_kind(Kind::copy_text, unused, unused))                     \
  FUNCTION(prefix##realpath, known, of_kind(Kind::copy_text, (first) + 1, unused))

#define PROFRT_MIMALLOC_HEAP_FUNCTIONS(prefix)                                      \
  FUNCTION(prefix##malloc, known, allocates(1))                                     \
  FUNCTION(prefix##calloc, known, allocates(2).times(1))                            \
  FUNCTION(prefix##realloc, known, reallocates(1, 2))                               \
  FUNCTION(prefix##alloc_new, known, allocates(1))                                  \
  FUNCTION(prefix##alloc_new_n, known, allocates(2).times(1))                       \
  PROFRT_MIMALLOC_FUNCTIONS(prefix, 1)

// `name` is _Znw or _Zna, and then _Zdl or _Zda.
#define PROFRT_OPERATORS(new_name, delete_name)                                     \
  FUNCTION(new_name##m, layer, allocates(0))                                        \
  FUNCTION(new_name##mRKSt9nothrow_t, layer, allocates(0))                          \
  FUNCTION(new_name##mSt11align_val_t, layer, allocates(0))                         \
  FUNCTION(new_name##mSt11align_val_tRKSt9nothrow_t, layer, allocates(0))           \
  FUNCTION(delete_name##Pvm, layer, frees())                                        \
  FUNCTION(delete_name##Pv, layer, frees())                                         \
  FUNCTION(delete_name##PvRKSt9nothrow_t, layer, frees())                           \
  FUNCTION(delete_name##PvSt11align_val_t, layer, frees())                          \
  FUNCTION(delete_name##PvmSt11align_val_t, layer, frees())                         \
  FUNCTION(delete_name##PvSt11align_val_tRKSt9nothrow_t, layer, frees())

PROFRT_C_FUNCTIONS(, any)
PROFRT_OPERATORS(_Znw, _Zdl)
PROFRT_OPERATORS(_Zna, _Zda)
FUNCTION(malloc_trim, known, of_kind(Kind::none, unused, unused))

// jemalloc, also as it is built into Redis and into Rust programs.
PROFRT_JEMALLOC_FUNCTIONS()
PROFRT_C_FUNCTIONS(je_, known)
PROFRT_JEMALLOC_FUNCTIONS(je_)
PROFRT_C_FUNCTIONS(_rjem_, known)
PROFRT_JEMALLOC_FUNCTIONS(_rjem_)

// tcmalloc's other names are aliases of those above.
FUNCTION(tc_free_sized, known, frees())
FUNCTION(tc_malloc_skip_new_handler, known, allocates(0))

PROFRT_C_FUNCTIONS(mi_, known)
PROFRT_MIMALLOC_FUNCTIONS(mi_, 0)
PROFRT_MIMALLOC_HEAP_FUNCTIONS(mi_heap_)
PROFRT_MIMALLOC_HEAP_FUNCTIONS(mi_theap_)
FUNCTION(mi_usable_size, known, of_kind(Kind::usable_size, 0, unused))
FUNCTION(mi_free_size, known, frees())
FUNCTION(mi_free_small, known, frees())
FUNCTION(mi_free_aligned, known, frees())
FUNCTION(mi_free_size_aligned, known, frees())
FUNCTION(mi_cfree, known, frees())
FUNCTION(mi_ufree, known, frees())
FUNCTION(mi_umalloc, known, allocates(0))
FUNCTION(mi_umalloc_small, known, allocates(0))
FUNCTION(mi_uzalloc_small, known, allocates(0))
FUNCTION(mi_umalloc_aligned, known, allocates(0))
FUNCTION(mi_uzalloc_aligned, known, allocates(0))
FUNCTION(mi_ucalloc, known, allocates(1).times(0))
FUNCTION(mi_urealloc, known, reallocates(0, 1))
FUNCTION(mi_new, known, allocates(0))
FUNCTION(mi_new_nothrow, known, allocates(0))
FUNCTION(mi_new_aligned, known, allocates(0))
FUNCTION(mi_new_aligned_nothrow, known, allocates(0))
FUNCTION(mi_new_n, known, allocates(1).times(0))
FUNCTION(mi_new_realloc, known, reallocates(0, 1))
FUNCTION(mi_new_reallocn, known, reallocates(0, 2).times(1))
FUNCTION(mi_reallocarray, known, reallocates(0, 2).times(1))
FUNCTION(mi_recalloc_aligned_at, known, reallocates(0, 2).times(1))
FUNCTION(mi_heap_destroy, known, of_kind(Kind::destroy_heap, unused, unused))
FUNCTION(mi_heap_visit_blocks, known, of_kind(Kind::visit_heap, unused, unused))

// From 4.35, Lean's runtime has mimalloc's code inlined into these, and into its own code that frees.
FUNCTION(lean_alloc_small_object_core, frees_inline, allocates(0).narrow())
FUNCTION(lean_alloc_small_object_raw, frees_inline, allocates(0).narrow())
FUNCTION(lean_alloc_object, layer, allocates(0))
// clang-format on

#undef PROFRT_C_FUNCTIONS
#undef PROFRT_JEMALLOC_FUNCTIONS
#undef PROFRT_MIMALLOC_FUNCTIONS
#undef PROFRT_MIMALLOC_HEAP_FUNCTIONS
#undef PROFRT_OPERATORS
