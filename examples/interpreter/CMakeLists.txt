add_executable(example_tiny evaluator.cpp fibers.cpp jit.cpp main.cpp parser.cpp)
profrt_target_defaults(example_tiny)
profrt_enable(example_tiny)
