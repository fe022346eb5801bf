target_sources(profrt_integrations PRIVATE command/provenance.cpp launch/group_witness.cpp launch/signal_relay.cpp)
