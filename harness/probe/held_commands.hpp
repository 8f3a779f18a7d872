#pragma once

#include "probe/call.hpp"

namespace cllab::probe {

/// The layer behind the profiles late-transfers and reordered.
void hold_commands_back(Call& call, Chain next);

/// While it does, a wait that goes straight to the driver might never end.
bool holds_commands_back();
void run_held_commands();

} // namespace cllab::probe
