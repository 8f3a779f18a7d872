#pragma once

#include "probe/call.hpp"

namespace cllab::probe {

/// Writes the call to the trace, makes it through `next`, and writes how it ended.
void record(Call& call, Chain next, void* return_address);

} // namespace cllab::probe
