target_sources(profrt_integrations PRIVATE cargo/bench_output.cpp cargo/configuration.cpp cargo/grammar.cpp
                                           launch/group_witness.cpp launch/output_tap.cpp launch/signal_relay.cpp)
find_package(Threads REQUIRED)
target_link_libraries(profrt_integrations PRIVATE Threads::Threads util)
