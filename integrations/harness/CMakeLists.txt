install(FILES google_benchmark.h DESTINATION include/profrt)
