target_sources(profrt_integrations PRIVATE cargo/configuration.cpp cargo/grammar.cpp command/provenance.cpp
                                           launch/group_witness.cpp launch/signal_relay.cpp)
