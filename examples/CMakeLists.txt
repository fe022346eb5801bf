# The Rust and Lean examples are projects of their own: `cargo profrt run` and `profrt lake exe queens`.

add_executable(example_words cpp/words.cpp)
profrt_target_defaults(example_words)
profrt_enable(example_words)

add_subdirectory(interpreter)
