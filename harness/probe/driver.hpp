#pragma once

#include "probe/call.hpp"

namespace cllab::probe {

/// Makes the call through the real loader, which is opened on first use.
void call_driver(Call& call);

} // namespace cllab::probe
