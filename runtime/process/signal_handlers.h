#pragma once

namespace profrt::process {

/// Installs the handlers. `signal` 0 leaves the choice to the router.
void start_routing_signals(int signal) noexcept;

}  // namespace profrt::process
