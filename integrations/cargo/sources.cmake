target_sources(profrt_integrations PRIVATE launch/group_witness.cpp launch/signal_relay.cpp)
